package dev.tenon.tests.app;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;

/** An application that has Tenon in its own class loader. */
public final class SelfContained {
    private SelfContained() {}

    /** Exports these files, and returns what {@link Natives#next} says. */
    public static int start(List<String> files, boolean withUpcall, boolean close) throws Throwable {
        Session session = Session.open();
        Library library = link(session, files, withUpcall);
        library.exportTo(Natives.lookup());
        if (close) {
            session.close();
        }
        return Natives.next();
    }

    /** Uses these files without exporting them, and closes the session. */
    public static int visit(List<String> files) throws Throwable {
        try (Session session = Session.open()) {
            Library library = link(session, files, true);
            var _ = library.findAsync("work").join();
            return (int) library.guardedHandle("work", FunctionDescriptor.of(ValueLayout.JAVA_INT))
                    .invokeExact();
        }
    }

    private static Library link(Session session, List<String> files, boolean withUpcall) throws Throwable {
        Library library = session.newLibrary("application");
        if (withUpcall) {
            library.define("twice", Natives.doubler(session));
        }
        for (String file : files) {
            if (file.endsWith(".so")) {
                library.add(Path.of(file).toUri().toURL());
            } else {
                library.add(Path.of(file));
            }
        }
        return library;
    }
}
