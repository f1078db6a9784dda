package dev.tenon.core.jvm;

import dev.tenon.core.Problem;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.lifetime.InputLife;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.Origin;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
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
public final class Exporter {
    private final Namespace library;
    private final SessionCore session;
    private final SessionExports sessionExports;
    private final Linkings linkings;
    private final List<Export> exports = new CopyOnWriteArrayList<>();
    private volatile boolean closeDue;

    public Exporter(Namespace library, SessionExports sessionExports, Linkings linkings) {
        this.sessionExports = sessionExports;
        this.linkings = linkings;
        this.library = library;
        this.session = library.session;
    }

    /** One load into one class loader. Running it ends it. */
    private final class Export implements Runnable, InputLife.Holder {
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
        public String reason() {
            return "it is exported to a class loader";
        }

        @Override
        public boolean uses(String name) {
            return names.contains(name);
        }

        @Override
        public void run() {
            closeDue = true;
            release(this);
        }
    }

    private boolean isExported() {
        return !exports.isEmpty();
    }

    /** Says whether a close must wait for class loaders. It is then made up for. */
    public boolean putsOffClose() {
        synchronized (session.progress) {
            closeDue |= isExported();
            return isExported();
        }
    }

    public void exportTo(MethodHandles.Lookup caller, ExportRequest request) {
        library.checkOpen();
        if ((caller.lookupModes() & MethodHandles.Lookup.ORIGINAL) == 0) {
            throw new IllegalArgumentException(
                    "cannot export to " + caller + ": pass the result of MethodHandles.lookup()");
        }
        checkConvention();
        ExportedNames names = new ExportedNames(library, request);
        Map<String, MemorySegment> linked = names.link(linkings);
        checkConvention(); // A unit of the user's may only now have fixed the format.
        ClassLoader loader = caller.lookupClass().getClassLoader();
        Module identity = loader == null ? Object.class.getModule() : loader.getUnnamedModule();
        load(caller, identity, linked, request.libraryFile, names);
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
            ExportedNames chosen) {
        boolean jni = chosen.areJni();
        boolean isFirst = true;
        Map<String, MemorySegment> names = new LinkedHashMap<>(linked);
        Map<String, MemorySegment> unseen = new LinkedHashMap<>(linked);
        boolean isNamed = libraryFile == null;
        for (Export earlier : exports) {
            if (earlier.loader.refersTo(loader)) {
                isFirst = false;
                unseen.keySet().removeAll(earlier.names);
                isNamed |= libraryFile != null && libraryFile.equals(earlier.libraryFile);
            } else if (jni && earlier.jni) {
                throw refusal(
                        Problem.Kind.ALREADY_BOUND,
                        "its JNI functions serve another class loader, whose classes they may remember",
                        "hint: add the inputs to a new library, which has variables of its own");
            }
        }
        if (!isFirst && unseen.isEmpty() && isNamed) {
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
            // In a later export the JVM would find their JNI_OnLoad again.
            List<String> searched = isFirst ? chosen.sharedLibraries() : List.of();
            session.host.export(
                    new Host.Export(caller, Origin.of(library.name()), names, searched, libraryFile, export));
            loaded = true;
        } finally {
            if (!loaded) {
                release(export);
            }
        }
        Loaders.keep(caller.lookupClass(), Exporter.class); // Tenon must be there for as long as the code is.
        sessionExports.added(caller.lookupClass());
    }

    private void hold(Export export, Map<String, MemorySegment> names) {
        library.lockToChange();
        try {
            library.checkOpen();
            for (Map.Entry<String, MemorySegment> name : names.entrySet()) {
                if (!name.getValue().scope().isAlive()) {
                    throw new IllegalStateException(
                            "'" + Problem.printable(name.getKey()) + "' was closed while it was being exported");
                }
            }
            export.inputs = List.copyOf(LinkLine.of(library).inputs());
            exports.add(export);
            sessionExports.setExported(library, true);
            for (AddedInput input : export.inputs) {
                InputLife.of(input).addHolder(export);
            }
        } finally {
            session.lock.unlock();
        }
    }

    private void release(Export export) {
        library.lockToChange();
        try {
            for (AddedInput input : export.inputs) {
                InputLife.of(input).removeHolder(export);
            }
            synchronized (session.progress) {
                exports.remove(export);
            }
            sessionExports.setExported(library, isExported());
        } finally {
            session.lock.unlock();
        }
        if (!isExported()) {
            if (closeDue) {
                sessionExports.unloader.postponed.closeWhenAllowed(library.face::close);
            }
            sessionExports.ended();
        }
    }

    private RuntimeException refusal(Problem.Kind kind, String reason, String hint) {
        return Origin.of(library.name()).error(kind, "cannot export the library: " + reason, hint);
    }
}
