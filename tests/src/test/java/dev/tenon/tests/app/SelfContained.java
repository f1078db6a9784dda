package dev.tenon.tests.app;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntSupplier;

/** An application that opens its own sessions. */
public final class SelfContained {
    private SelfContained() {}

    /** Exports these files and a second library, and returns what {@link Natives#next} says. */
    public static int start(List<String> files, boolean withUpcall, boolean close) throws Throwable {
        Session session = Session.open();
        Library library = link(session, files, withUpcall);
        library.exportTo(Natives.lookup());
        Library second = session.newLibrary("second");
        second.define("second", library.findOrThrow("Java_dev_tenon_tests_app_Natives_next"));
        second.exportTo(Natives.lookup());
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
            var _ = library.bind(IntSupplier.class, "work"); // An interface that outlives Tenon must not keep it.
            return (int)
                    library.guardedDowncall(library.findOrThrow("work"), FunctionDescriptor.of(ValueLayout.JAVA_INT))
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
            } else if (file.startsWith("lazy")) {
                library.add(Path.of(file), InputOption.LAZY);
            } else {
                library.add(Path.of(file));
            }
        }
        return library;
    }
}
