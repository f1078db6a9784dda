package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.Origin;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Shows one library's names to class loaders, and closes the library after the last of those has been collected. */
final class Exporter {
    private final SessionLibrary library;
    private final LinkSession session;
    private final List<Export> exports = new CopyOnWriteArrayList<>();
    private volatile boolean closeDue;

    Exporter(SessionLibrary library) {
        this.library = library;
        this.session = library.session;
    }

    /** One load into one class loader. Running it ends it. */
    private final class Export implements Runnable {
        /** Stands for the class loader, and unlike that is never null. */
        final WeakReference<Module> loader;

        final Set<String> names;
        final @Nullable String libraryFile;
        final boolean jni;
        List<AddedInput> inputs = List.of();

        Export(Module loader, Set<String> names, @Nullable String libraryFile, boolean jni) {
            this.loader = new WeakReference<>(loader);
            this.names = names;
            this.libraryFile = libraryFile;
            this.jni = jni;
        }

        @Override
        public void run() {
            // A class loader's exports end at once, and a session cannot close during another close.
            synchronized (session.exports) {
                closeDue = true;
                release(this);
            }
        }
    }

    boolean isExported() {
        return !exports.isEmpty();
    }

    /** Whether a class loader has the address of this name. */
    boolean shows(String name) {
        for (Export export : exports) {
            if (export.names.contains(name)) {
                return true;
            }
        }
        return false;
    }

    /** Says whether a close must wait for class loaders. It is then made up for. */
    boolean putsOffClose() {
        synchronized (session.progress) {
            closeDue |= isExported();
            return isExported();
        }
    }

    void exportTo(MethodHandles.Lookup caller, ExportRequest request) {
        session.checkOpen();
        library.checkOpen();
        if ((caller.lookupModes() & MethodHandles.Lookup.ORIGINAL) == 0) {
            throw new IllegalArgumentException(
                    "cannot export to " + caller + ": pass the result of MethodHandles.lookup()");
        }
        checkConvention();
        ExportedNames names = new ExportedNames(library, request);
        Map<String, MemorySegment> linked = names.link();
        checkConvention(); // A unit of the user's may only now have fixed the format.
        ClassLoader loader = caller.lookupClass().getClassLoader();
        Module identity = loader == null ? Object.class.getModule() : loader.getUnnamedModule();
        load(caller, identity, linked, request.libraryFile, names.areJni());
    }

    private void checkConvention() {
        if (library.format.hasForeignConvention()) {
            throw refusal(
                    Problem.Kind.UNSUPPORTED,
                    "its code has another system's calling convention, which JNI and jextract's bindings cannot call",
                    "hint: call it through Library.downcall");
        }
    }

    /** As with {@code System.load}, a second thread waits for {@code JNI_OnLoad}, and that may itself come back here. */
    private synchronized void load(
            MethodHandles.Lookup caller,
            Module loader,
            Map<String, MemorySegment> linked,
            @Nullable String libraryFile,
            boolean jni) {
        Map<String, MemorySegment> names = new LinkedHashMap<>(linked);
        Map<String, MemorySegment> unseen = new LinkedHashMap<>(linked);
        boolean isNamed = libraryFile == null;
        for (Export earlier : exports) {
            if (earlier.loader.refersTo(loader)) {
                unseen.keySet().removeAll(earlier.names);
                isNamed |= libraryFile != null && libraryFile.equals(earlier.libraryFile);
            } else if (jni && earlier.jni) {
                throw refusal(
                        Problem.Kind.ALREADY_BOUND,
                        "its JNI functions serve another class loader, whose classes they may remember",
                        "hint: add the inputs to a new library, which has variables of its own");
            }
        }
        if (unseen.isEmpty() && isNamed) {
            return;
        }
        for (String hook : List.of(ExportedNames.ON_LOAD, ExportedNames.ON_UNLOAD)) {
            if (!unseen.containsKey(hook)) {
                names.remove(hook);
            }
        }
        Export export = new Export(loader, Set.copyOf(names.keySet()), libraryFile, jni);
        hold(export, names);
        boolean loaded = false;
        try {
            session.host.export(new Host.Export(caller, Origin.of(library.name()), names, libraryFile, export));
            loaded = true;
        } finally {
            if (!loaded) {
                release(export);
            }
        }
        Loaders.keep(caller.lookupClass(), Exporter.class); // Tenon must be there for as long as the code is.
        session.exports.added(caller.lookupClass());
    }

    private void hold(Export export, Map<String, MemorySegment> names) {
        session.lock(library);
        try {
            library.checkOpen();
            for (Map.Entry<String, MemorySegment> name : names.entrySet()) {
                if (!name.getValue().scope().isAlive()) {
                    throw new IllegalStateException(
                            "'" + Problem.printable(name.getKey()) + "' was closed while it was being exported");
                }
            }
            export.inputs = List.copyOf(library.inputs);
            for (AddedInput input : export.inputs) {
                input.exports++;
            }
            exports.add(export);
        } finally {
            session.unlock();
        }
    }

    private void release(Export export) {
        session.lock(library);
        try {
            for (AddedInput input : export.inputs) {
                input.exports--;
            }
            synchronized (session.progress) {
                exports.remove(export);
            }
        } finally {
            session.unlock();
        }
        if (closeDue && !isExported()) {
            session.exports.ended();
            session.unloader.abandon(library);
        }
    }

    private RuntimeException refusal(Problem.Kind kind, String reason, String hint) {
        return Origin.of(library.name()).error(kind, "cannot export the library: " + reason, hint);
    }
}
