package example.words;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.invoke.MethodHandles;

/** An ordinary JNI class. Only its static initializer knows of Tenon. */
public final class Words {
    static {
        try (Session session = Session.open()) {
            Library library = session.newLibrary("words");
            library.addResource(Words.class, "/native/libwords.a");
            library.exportTo(MethodHandles.lookup());
        }
    }

    /** Is given each word. */
    public interface Visitor {
        void accept(String word);
    }

    private Words() {}

    /** Splits a text at its spaces, and returns the number of words. */
    public static native int split(String text, Visitor visitor);
}
