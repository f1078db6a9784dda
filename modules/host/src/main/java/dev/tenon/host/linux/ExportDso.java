package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.common.FloatState;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A synthetic DSO of absolute symbols that a class loader has loaded. The JVM calls its {@code JNI_OnLoad} and {@code
 * JNI_OnUnload} itself, which is what gives {@code FindClass} the application's classes. The code behind the symbols
 * must stay for as long as the system has the synthetic DSO loaded.
 */
final class ExportDso implements Runnable {
    /** Nothing else holds a session that has given up its shutdown hook. */
    private static final Set<ExportDso> LOADED = ConcurrentHashMap.newKeySet();

    private final String name;
    private final Runnable whenUnloaded;
    private final long cleanup;

    private ExportDso(String name, Runnable whenUnloaded) {
        this.name = name;
        this.whenUnloaded = whenUnloaded;
        cleanup = LibcCleanups.in(JvmProcess.INSTANCE).awaitExport(name);
    }

    static void load(Host.Export export) {
        AnonymousFile file = AnonymousFile.of(
                JvmProcess.INSTANCE, MemorySegment.ofArray(bytesOf(export)), LibraryNames.unique("exports"));
        try (file;
                DlHandle dso = DlHandle.open(JvmProcess.INSTANCE, file.path(), 0)) {
            LinkMap.rename(JvmProcess.INSTANCE, dso.handle(), file.name());
            checkAnswersToName(export, dso);
            try (ExportPath path = ExportPath.of(file, LOADED.size());
                    FloatState _ = JvmProcess.INSTANCE.floatState()) {
                loadAsCaller(export, path.path());
            }
        } catch (DlHandle.Refusal refusal) {
            throw refusal.toFailure("cannot export " + export.origin());
        }
        ExportDso loaded = new ExportDso(file.name(), export.whenUnloaded());
        LOADED.add(loaded);
        Class<?> caller = export.caller().lookupClass();
        if (!Loaders.isPermanent(caller)) {
            Arena lifetime = Arena.ofAuto();
            Loaders.keep(caller, lifetime);
            LibcCleanups.onCollection(lifetime, Loaders.weakly(loaded));
            LibcCleanups.in(JvmProcess.INSTANCE).arm();
        }
    }

    private static byte[] bytesOf(Host.Export export) {
        SyntheticDsoWriter writer = new SyntheticDsoWriter();
        for (Map.Entry<String, MemorySegment> name : export.names().entrySet()) {
            long size = name.getValue().byteSize();
            writer.export(
                    new DynamicLoader.Export(name.getKey(), name.getValue().address(), size, size == 0));
        }
        for (String library : export.libraries()) {
            writer.need(library);
        }
        if (export.libraryFile() != null) {
            writer.soname(export.libraryFile());
        }
        return writer.toBytes();
    }

    /**
     * The oldest library of a name gets it. That is asked only with the synthetic DSO loaded: a search of the disk
     * would give the name to any loaded library that it found there.
     */
    private static void checkAnswersToName(Host.Export export, DlHandle dso) throws DlHandle.Refusal {
        if (export.libraryFile() == null) {
            return;
        }
        try (DlHandle holder = DlHandle.open(JvmProcess.INSTANCE, export.libraryFile(), DlHandle.RTLD_NOLOAD)) {
            for (Map.Entry<String, MemorySegment> name : export.names().entrySet()) {
                if (holder.handle() != dso.handle()
                        && holder.find(name.getKey()) != name.getValue().address()) {
                    throw export.origin()
                            .error(
                                    Problem.Kind.ALREADY_BOUND,
                                    "cannot export the library as " + export.libraryFile()
                                            + ": the process has another library of that name, which bindings would get",
                                    "hint: bindings that are generated without -l need no name");
                }
            }
        }
    }

    private static void loadAsCaller(Host.Export export, String path) {
        try {
            MethodHandle load =
                    export.caller().findStatic(System.class, "load", MethodType.methodType(void.class, String.class));
            load.invokeExact(path);
        } catch (IllegalCallerException | VirtualMachineError e) {
            throw e;
        } catch (Throwable e) {
            throw export.origin().error(Problem.Kind.UNIT_FAILED, "the JVM refused the library: " + e, e);
        }
    }

    /** Called on the JVM's cleaner thread, which may have yet to unload the synthetic DSO, and must not be held up. */
    @Override
    public void run() {
        Loaders.thread("tenon-unload", this::finish).start();
    }

    private void finish() {
        try {
            LibcCleanups.untilUnloaded(name).invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException("stopped waiting for the JVM to unload " + name, e);
        }
        UnloadCleanups.cancel(cleanup);
        LOADED.remove(this);
        whenUnloaded.run();
    }
}
