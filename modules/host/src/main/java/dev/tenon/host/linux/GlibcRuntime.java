package dev.tenon.host.linux;

import dev.tenon.core.SymbolState;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.Request;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.ExecutableRuntime;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.ProgramStart;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * glibc, the compiler's helpers and the C++ runtime. Each library is asked by itself, so the JVM's own exports are
 * never found, and is opened only when a name may be in it. They stay open for good, as libstdc++ would in any case: a
 * thread-local's destructor may need them after the session has closed. All of this happens under the link lock.
 */
final class GlibcRuntime extends HostRuntime {

    /** The variable of program_lookup.c through which a program's dlopen and dlsym find its names. */
    private static final String SCOPE = "__tenon_program_scope";

    /** How a helper names a function of the thread registry. */
    private static final String REGISTRY_PREFIX = "__tenon_registry_";

    private static final long DL_INFO_SIZE = 4L * Long.BYTES;
    private final Map<GlibcPart, @Nullable SharedLibrary> opened = new EnumMap<>(GlibcPart.class);
    private final LinuxHost linux;
    private final LinuxProcess process;
    private final GlibcSearch names;
    private @Nullable ProgramStart start;

    GlibcRuntime(SessionContext session, LinuxHost host) {
        super(session, host);
        linux = host;
        process = host.process;
        names = new GlibcSearch(session, this, host) {
            @Override
            long addressIn(GlibcPart part, String name) {
                return loadedAddress(part, name);
            }
        };
    }

    @Override
    public boolean isSystemLibrary(String soname) {
        for (GlibcPart part : GlibcPart.values()) {
            if (part.soname.equals(soname)) {
                return true;
            }
        }
        return soname.startsWith("ld-linux");
    }

    @Override
    public @Nullable Path installedLibrary(String name) {
        return InstalledRuntime.fileOf(process, name);
    }

    @Override
    public boolean isImplicitLibrary(String name) {
        return InstalledRuntime.isImplicit(name);
    }

    /** A program gets a C++ library of its own, which is bound to the program's operators. */
    @Override
    public boolean isSharedWithProcess(String soname) {
        return isSystemLibrary(soname) && !(policy.actsAsExecutable() && soname.equals(GlibcPart.CXX.soname));
    }

    @Override
    public Map<String, String> perUnitNames() {
        return policy.unloadsUnits() ? UnitNames.EMBEDDED : UnitNames.PROGRAM;
    }

    @Override
    public Map<String, Integer> replaceableVariables() {
        Map<String, Integer> sizes = new LinkedHashMap<>();
        for (String number : List.of(
                "opterr", "optind", "optopt", "argp_err_exit_status", "error_one_per_line", "obstack_exit_failure")) {
            sizes.put(number, Integer.BYTES);
        }
        for (String pointer : List.of(
                "optarg",
                "argp_program_bug_address",
                "argp_program_version",
                "argp_program_version_hook",
                "error_print_progname",
                "obstack_alloc_failed_handler")) {
            sizes.put(pointer, Long.BYTES);
        }
        return sizes;
    }

    @Override
    public synchronized ProgramStart programStart() {
        start = start == null ? linux.newProgramStart(session) : start;
        return start;
    }

    @Override
    public boolean programUsesLoader() {
        return isStarted(SCOPE);
    }

    /** Fills in the scope's words: a handle for all names, one for RTLD_NEXT, the run path and the program's name. */
    @Override
    public void exportProgram(
            List<Export> names, List<String> sharedLibraries, List<String> threadLocalBlocks, List<Path> runPath) {
        List<String> libraries = new ArrayList<>(sharedLibraries);
        libraries.add(GlibcPart.C.soname);
        List<byte[]> folders = new ArrayList<>();
        for (Path folder : runPath) {
            folders.add(folder.toString().getBytes(StandardCharsets.UTF_8));
        }
        long scope = helper(SCOPE);
        host.putLong(scope + 8, loadGlobally(libraries, List.of()));
        host.putLong(scope + 16, NativeMemory.stringArray(process.lastingArena(), folders));
        host.putLong(scope + 24, host.getLong(argumentVector()));
        libraries.addAll(0, threadLocalBlocks);
        host.putLong(scope, loadGlobally(libraries, names));
    }

    private long loadGlobally(List<String> libraries, List<Export> exports) {
        return host.loader()
                .load(Request.ofLoaded(libraries, exports, List.of(), true))
                .handle();
    }

    @Override
    public @Nullable Supply find(String name, RuntimeUse use, boolean weak) {
        session.linkLock().lock();
        try {
            if (name.startsWith(REAL_PREFIX)) {
                return names.search(name.substring(REAL_PREFIX.length()), RuntimeUse.MINIMAL, weak);
            }
            if (name.startsWith(REGISTRY_PREFIX)) {
                String function = name.substring(REGISTRY_PREFIX.length());
                return new Supply(
                        policy.unloadsUnits()
                                ? RegistryUsers.in(process).load().function(function)
                                : harmlessFunction(),
                        null);
            }
            if (name.startsWith(HELPER_PREFIX)) {
                return new Supply(0, helpers());
            }
            return names.search(name, use, weak);
        } finally {
            session.linkLock().unlock();
        }
    }

    private long loadedAddress(GlibcPart part, String name) {
        if (!opened.containsKey(part)) {
            opened.put(part, host.openLibrary(part.soname));
        }
        SharedLibrary library = opened.get(part);
        if (library == null) {
            return 0;
        }
        return standInFor(name, part == GlibcPart.C ? super.systemAddress(library, name) : library.find(name));
    }

    /** Code gets the same with {@code -lc} on its line as without. */
    @Override
    public long systemAddress(SharedLibrary part, String name) {
        return standInFor(name, super.systemAddress(part, name));
    }

    private boolean isStarted(String helper) {
        return helpers().state(helper).orElse(null) == SymbolState.INITIALIZED;
    }

    /** Code that may be unloaded starts its threads and sets its keys through the registry, and a program through its executor. */
    private long standInFor(String name, long real) {
        if (real != 0 && policy.actsAsExecutable() && ExecutableRuntime.INTERPOSERS.contains(name)) {
            return host.loader().globalAddress(name);
        }
        return real != 0 && policy.unloadsUnits() && ThreadRegistry.STAND_INS.containsKey(name)
                ? RegistryUsers.in(process).load().standInFor(name)
                : real;
    }

    /** The loader gives a thread-local's address in this thread's block, which is in no library's memory. */
    @Override
    public boolean hasThreadLocal(String name) {
        GlibcPart known = find(name, RuntimeUse.FULL, true) == null ? null : names.partOf(name);
        if (known == null) {
            return false;
        }
        try (Arena arena = host.confinedArena()) {
            long info = arena.allocate(DL_INFO_SIZE, Long.BYTES).address();
            return (int) host.call(function("dladdr"), loadedAddress(known, name), info, 0, 0) == 0;
        }
    }

    /** A name that the runtime has too may be one that it, or the compiler's own calls, would take from the program. */
    @Override
    public boolean mayUse(String name) {
        return GlibcSearch.isReserved(name) || find(name, RuntimeUse.MINIMAL, true) != null;
    }

    @Override
    public List<String> loaderFunctions() {
        return GlibcSearch.LOADER_FUNCTIONS;
    }

    @Override
    public @Nullable String optionSupplying(String name) {
        return names.optionSupplying(name);
    }

    @Override
    public @Nullable String whyMissing(String name) {
        return MissingNames.explain(process, name);
    }

    /** A loader works only with the C library of its own build, which lies beside it or in lib64. */
    @Override
    public List<Path> runtimeFolders() {
        List<Path> folders = new ArrayList<>(CLibraryCheck.foldersOfLoader());
        folders.addAll(host.libraryFolders());
        return folders;
    }

    @Override
    public ExecutableRuntime forExecutable(ExecutableRuntime.RuntimeFiles files) {
        return new GlibcForExecutable(session, this, host, files);
    }

    @Override
    public List<String> openedLibraries() {
        List<String> names = new ArrayList<>();
        for (Map.Entry<GlibcPart, @Nullable SharedLibrary> entry : opened.entrySet()) {
            if (entry.getValue() != null) {
                names.add(entry.getKey().soname);
            }
        }
        return names;
    }

    @Override
    public Optional<String> unwinderOfLlvmRuntime() {
        return LlvmCxxRuntime.usesOwnUnwinder(linux) ? Optional.of(LlvmCxxRuntime.UNWINDER) : Optional.empty();
    }

    @Override
    public long argumentVector() {
        return policy.actsAsExecutable()
                ? super.argumentVector()
                : StartVector.in(process).forGuests(environ());
    }

    @Override
    public long environment() {
        return policy.actsAsExecutable() ? environ() : StartVector.environmentOf(argumentVector(), argumentCount());
    }

    private long environ() {
        return host.getLong(function("environ"));
    }

    @Override
    public void atProgramExit(long function) {
        host.call(function("__cxa_atexit"), function, 0, 0, 0);
    }

    @Override
    public long harmlessFunction() {
        return function("getpid");
    }

    @Override
    public List<String> hazardsToLaziness() {
        return Hazards.toLaziness(policy);
    }

    @Override
    public List<String> hazardsToScanning() {
        return Hazards.TO_SCANNING;
    }
}
