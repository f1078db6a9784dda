package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.windows.WindowsDlls;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.platform.coff.link.AdaptedLinkage;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.link.GsLoads;
import dev.tenon.platform.coff.read.Coff;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.DllExports;
import dev.tenon.platform.coff.read.Toolchain;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What one session's COFF code needs on Windows, which does some things only for an image that it has loaded itself.
 */
final class WindowsItself implements CoffSystem {
    /** What these register must be taken back when their caller goes. Each has the helper that serves it. */
    static final Map<String, String> SERVED_FOR_EACH_UNIT = Map.of(
            "atexit", "__tenon_atexit",
            "_crt_atexit", "__tenon_atexit",
            "_onexit", "__tenon_onexit",
            "__cxa_atexit", "__tenon_cxa_atexit",
            "__cxa_thread_atexit", "__tenon_thread_atexit",
            "__tlregdtor", "__tenon_thread_atexit",
            "__mingwthr_key_dtor", "__tenon_key_destructor");

    private static final String MODULE_NUMBER = "_tls_index";

    /** These hold the start-up code of an executable, or choose a C runtime. */
    private static final Set<String> START_UP_LIBRARIES = Set.of(
            "cmt", "cpmt", "legacy_stdio_definitions", "mingw32", "msvcprt", "msvcrt", "oldnames", "ucrt", "vcruntime");

    private final Execution execution;
    private final WindowsDlls dlls;
    private final ThreadStorage storage;
    private final MingwArchives archives;
    private final Map<Library, NativeRuntime> runtimes = new ConcurrentHashMap<>();
    private final Set<String> startedRuntimes = new HashSet<>();

    WindowsItself(Execution execution, WindowsDlls dlls) {
        this.execution = execution;
        this.dlls = dlls;
        storage = new ThreadStorage(execution.executor(), this);
        archives = new MingwArchives(execution);
    }

    @Override
    public long helper(String name) {
        return dlls.helper(name);
    }

    @Override
    public NativeRuntime runtimeOf(Library library) {
        NativeRuntime runtime = runtimes.get(library);
        if (runtime == null) {
            runtimes.putIfAbsent(library, new NativeRuntime(execution, dlls, archives, library));
            runtime = Objects.requireNonNull(runtimes.get(library));
        }
        return runtime;
    }

    @Override
    public @Nullable CallingConvention convention() {
        return null;
    }

    @Override
    public Map<String, String> perUnitNames() {
        Map<String, String> names = WindowsRuntime.perUnitNames();
        names.remove("pthread_key_create");
        names.putAll(SERVED_FOR_EACH_UNIT);
        return names;
    }

    @Override
    public void prepare(Definitions input, Origin origin) {
        if (input instanceof Intermediate) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "LLVM IR is not available on " + execution.session().host().classifier(),
                    "hint: compile it to an object first");
        } else if (input instanceof DllExports dll) {
            dll.symbols();
            if (dll.path() == null) {
                throw origin.error(Problem.Kind.UNSUPPORTED, "is a DLL, which Windows can load only from a file");
            }
        } else if (input instanceof CoffObject object) {
            boolean looksForThreadLocals = GsLoads.anyIn(object.sections());
            if (!looksForThreadLocals && usesModuleNumber(object)) {
                throw origin.error(
                        Problem.Kind.UNSUPPORTED,
                        "uses " + MODULE_NUMBER + ", but does not load gs:0x58 in the way that compilers do");
            }
            AdaptedLinkage.prepare(object, looksForThreadLocals);
        }
    }

    /** A load that is not rewritten would find the thread-locals of one of the JVM's modules. */
    private static boolean usesModuleNumber(CoffObject object) {
        for (int entry = 0; entry < object.symbols().count(); entry++) {
            if (!SymbolList.isDefinition(object.symbols().flags(entry))
                    && object.nameStartsWith(entry, MODULE_NUMBER)
                    && object.symbols().names().length(entry) == MODULE_NUMBER.length()) {
                return true;
            }
        }
        return false;
    }

    /** Static libraries have their own versions of what Tenon serves for each unit, which know of no units. */
    @Override
    public Set<String> namesKeptFromArchives() {
        Set<String> names = new HashSet<>(SERVED_FOR_EACH_UNIT.keySet());
        for (String name : SERVED_FOR_EACH_UNIT.keySet()) {
            names.add(Coff.POINTER_PREFIX.concat(name));
        }
        return names;
    }

    @Override
    public boolean isAlwaysRuntime(String library) {
        return WindowsNames.isOneOf(START_UP_LIBRARIES, library);
    }

    @Override
    public List<Path> systemFolders() {
        List<Path> folders = new ArrayList<>(CoffSystem.super.systemFolders());
        folders.addAll(execution.executor().libraryFolders());
        return folders;
    }

    /** As for GNU ld, an import library comes first and the DLL itself last; but MinGW's own are linked statically. */
    @Override
    public List<String> libraryFileNames(String stem, List<String> statics, List<String> imports) {
        List<String> files = new ArrayList<>(statics);
        if (!imports.isEmpty() && !WindowsNames.isRuntimeLibrary(stem)) {
            files.addAll(1, imports);
            files.addAll(List.of("lib" + stem + ".dll", stem + ".dll"));
        }
        return files;
    }

    @Override
    public void unitAdded(Library library, BatchUnit unit) {
        if (unit.definitions() instanceof CoffObject object) {
            runtimeOf(library).add(object);
        }
    }

    @Override
    public Linkage begin(Batch.Part part, LibraryState state, CoffLibrary library, boolean trial) {
        return new NativeLinkage(execution, part, state, library, trial, storage);
    }

    @Override
    public void beforeStart(Library library) {
        if (dlls.isHelpers(library)) {
            return;
        }
        storage.announce();
        if (execution.policy().actsAsExecutable() && !dlls.owns(library)) {
            Toolchain toolchain = runtimeOf(library).toolchain();
            String dll = NativeRuntime.dllOf(toolchain);
            long handle = Objects.requireNonNull(dlls.open(dll)).handle();
            long start = helper("__tenon_program_use_runtime");
            synchronized (startedRuntimes) {
                if (!startedRuntimes.contains(dll)) {
                    execution.executor().call(start, handle, toolchain == Toolchain.MICROSOFT ? 0 : 1, 0, 0);
                    startedRuntimes.add(dll);
                }
            }
        }
    }

    @Override
    public void finish(List<? extends BatchUnit> units) {
        storage.finish(units);
    }

    @Override
    public void tearDown(Library library) {
        NativeRuntime runtime = runtimes.remove(library);
        if (runtime != null) {
            runtime.imported.closeAfter(storage.awaited());
        }
    }
}
