package dev.tenon.host.linux;

import dev.tenon.core.Library;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SessionContext;
import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.Request;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.RuntimeArchive;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * glibc, the compiler's helpers and the C++ runtime. Each library is asked by itself, so the JVM's own exports are
 * never found, and is opened only when a name may be in it. They stay open for good, as libstdc++ would in any case: a
 * thread-local's destructor may need them after the session has closed. All of this happens under the link lock.
 */
final class GlibcRuntime extends HostRuntime {

    private static final int RLIMIT_STACK = 3;
    private static final long SIGPIPE_AND_SIGXFSZ = 1L << (13 - 1) | 1L << (25 - 1);

    /** The variable of program_lookup.c through which a program's dlopen and dlsym find its names. */
    private static final String SCOPE = "__tenon_program_scope";

    /** How a helper names a function of the thread registry. */
    private static final String REGISTRY_PREFIX = "__tenon_registry_";

    private static final long DL_INFO_SIZE = 4L * Long.BYTES;
    private static final long DEFAULT_STACK = 8L << 20;
    private static final List<String> STATIC_ARCHIVES = List.of("libgcc.a", "libc_nonshared.a");

    /** It is in neither archive, and every program would open both for it, since Tenon's helpers have cleanups. */
    private static final String C_PERSONALITY = "__gcc_personality_v0";

    /** A collector scans from its own frame up to this variable's value, which must be on the stack of {@code main}. */
    private static final String STACK_END = "__libc_stack_end";

    /** What describes that stack, and the functions that must not show how a crash would be reported, nor prevent that. */
    private static final Map<String, String> INTERPOSERS = Map.of(
            STACK_END,
            "__tenon_program_stack_end",
            "pthread_getattr_np",
            "__tenon_program_getattr",
            "sigaction",
            "__tenon_program_sigaction",
            "signal",
            "__tenon_program_signal",
            "bsd_signal",
            "__tenon_program_signal",
            "sysv_signal",
            "__tenon_program_sysv_signal",
            "__sysv_signal",
            "__tenon_program_sysv_signal",
            "sigaltstack",
            "__tenon_program_sigaltstack",
            "pthread_create",
            "__tenon_program_pthread_create",
            "thrd_create",
            "__tenon_program_thrd_create");

    private final Map<Part, @Nullable SharedLibrary> opened = new EnumMap<>(Part.class);
    private final Map<String, Found> found = new HashMap<>();
    /** Stands in for those archives where they are not installed, or are older than the compiler that made the code. */
    private final RuntimeArchive nonshared = new RuntimeArchive(this, "<tenon's runtime>", "nonshared");

    private @Nullable Library archives;
    private int archivesAdded;

    private enum Part {
        C("libc.so.6", ""),
        // Separate libraries before glibc 2.34.
        THREADS("libpthread.so.0", ""),
        LOADER("libdl.so.2", ""),
        REAL_TIME("librt.so.1", ""),
        TERMINALS("libutil.so.1", ""),
        ADDRESSES("libanl.so.1", ""),
        // The script that -lm finds names both.
        VECTOR_MATH("libmvec.so.1", ""),
        MATH("libm.so.6", "-lm"),
        CXX("libstdc++.so.6", "-lstdc++"),
        ATOMICS("libatomic.so.1", "-latomic"),
        UNWINDER("libgcc_s.so.1", "");

        final String soname;
        /** Empty if every link has it. */
        final String option;

        Part(String soname, String option) {
            this.soname = soname;
            this.option = option;
        }

        boolean mayHave(String name) {
            return switch (this) {
                case C, THREADS, LOADER, MATH -> true;
                case REAL_TIME -> isRealTimeName(name);
                case TERMINALS ->
                    name.endsWith("pty") || name.startsWith("login") || name.equals("logout") || name.equals("logwtmp");
                case ADDRESSES -> name.startsWith("gai_") || name.equals("getaddrinfo_a");
                case VECTOR_MATH ->
                    name.startsWith("_ZGV") && name.length() > 4 && Character.isLowerCase(name.charAt(4));
                case CXX -> isCxxName(name);
                case ATOMICS -> name.startsWith("__atomic_") || name.startsWith("atomic_");
                case UNWINDER -> name.startsWith("_Unwind_") || name.startsWith("__");
            };
        }
    }

    private final LinuxHost linux;
    private final LinuxProcess process;

    private record Found(Part part, Supply supply) {}

    GlibcRuntime(SessionContext session, LinuxHost host) {
        super(session, host);
        linux = host;
        process = host.process;
    }

    private static boolean isRealTimeName(String name) {
        return name.startsWith("aio_")
                || name.startsWith("lio_")
                || name.startsWith("mq_")
                || name.startsWith("__mq_")
                || name.startsWith("shm_")
                || name.startsWith("timer_");
    }

    private static boolean isCxxName(String name) {
        return name.startsWith("_Z")
                || name.startsWith("__cxa_")
                || name.startsWith("__gxx_")
                || name.equals("__dynamic_cast")
                || name.equals("__once_proxy");
    }

    @Override
    public boolean isSystemLibrary(String soname) {
        for (Part part : Part.values()) {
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
        return isSystemLibrary(soname) && !(policy.actsAsExecutable() && soname.equals(Part.CXX.soname));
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
    protected long signalsToIgnore() {
        return Long.parseUnsignedLong(System.getProperty("tenon.ignoredSignals", "0"), 16) & SIGPIPE_AND_SIGXFSZ;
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
        libraries.add(Part.C.soname);
        List<byte[]> folders = new ArrayList<>();
        for (Path folder : runPath) {
            folders.add(folder.toString().getBytes(StandardCharsets.UTF_8));
        }
        long scope = helper(SCOPE);
        host.putLong(scope + 8, loadGlobally(libraries, List.of()));
        host.putLong(scope + 16, NativeMemory.stringArray(Arena.global(), folders));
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
                return search(name.substring(REAL_PREFIX.length()), RuntimeUse.MINIMAL, weak);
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
            if (policy.actsAsExecutable() && INTERPOSERS.containsKey(name)) {
                return new Supply(0, helpers(), INTERPOSERS.get(name));
            }
            return search(name.equals("__stack_chk_fail_local") ? "__stack_chk_fail" : name, use, weak);
        } finally {
            session.linkLock().unlock();
        }
    }

    private @Nullable Supply search(String name, RuntimeUse use, boolean weak) {
        Found known = found.get(name);
        if (known != null) {
            return use == RuntimeUse.FULL || known.part().option.isEmpty() ? known.supply() : null;
        }
        for (Part part : Part.values()) {
            // As in cc's own link, the static helpers come before their shared copies.
            boolean isHelperName = part == Part.UNWINDER && !name.startsWith("_Unwind_");
            if (isHelperName && weak) {
                return null;
            } else if (isHelperName && !name.equals(C_PERSONALITY) && session.offers(archives(), name)) {
                return new Supply(0, archives());
            }
            long address = use == RuntimeUse.FULL || part.option.isEmpty() ? addressIn(part, name) : 0;
            if (address != 0) {
                Supply supply = new Supply(address, null);
                found.put(name, new Found(part, supply));
                return supply;
            }
        }
        return session.offers(nonshared.library(), name) ? new Supply(0, nonshared.library()) : null;
    }

    private long addressIn(Part part, String name) {
        if (!part.mayHave(name)) {
            return 0;
        }
        if (!opened.containsKey(part)) {
            opened.put(part, host.openLibrary(part.soname));
        }
        SharedLibrary library = opened.get(part);
        if (library == null) {
            return 0;
        }
        return standInFor(name, part == Part.C ? super.systemAddress(library, name) : library.find(name));
    }

    /** A program gets the same with {@code -lc} on its line as without. */
    @Override
    public long systemAddress(SharedLibrary part, String name) {
        String interposer = policy.actsAsExecutable() ? INTERPOSERS.get(name) : null;
        return interposer != null && isStarted(interposer)
                ? helper(interposer)
                : standInFor(name, super.systemAddress(part, name));
    }

    private boolean isStarted(String helper) {
        return helpers().state(helper).orElse(null) == SymbolState.INITIALIZED;
    }

    /** Code that may be unloaded starts its threads and sets its keys through the registry. */
    private long standInFor(String name, long real) {
        return real != 0 && policy.unloadsUnits() && ThreadRegistry.STAND_INS.containsKey(name)
                ? RegistryUsers.in(process).load().standInFor(name)
                : real;
    }

    /** The loader gives a thread-local's address in this thread's block, which is in no library's memory. */
    @Override
    public boolean hasThreadLocal(String name) {
        Found known = find(name, RuntimeUse.FULL, true) == null ? null : found.get(name);
        if (known == null) {
            return false;
        }
        try (Arena arena = host.confinedArena()) {
            long info = arena.allocate(DL_INFO_SIZE, Long.BYTES).address();
            return (int) host.call(function("dladdr"), addressIn(known.part(), name), info, 0, 0) == 0;
        }
    }

    /** A name that the runtime has too may be one that it, or the compiler's own calls, would take from the program. */
    @Override
    public boolean mayUse(String name) {
        return name.startsWith("argp_") || name.startsWith("__") || find(name, RuntimeUse.MINIMAL, true) != null;
    }

    @Override
    public List<String> loaderFunctions() {
        return List.of("dlopen", "dlsym", "dladdr");
    }

    @Override
    public @Nullable String optionSupplying(String name) {
        for (Part part : Part.values()) {
            if (!part.option.isEmpty() && addressIn(part, name) != 0) {
                return part.option;
            }
        }
        if (name.startsWith("__ubsan_")) {
            return "-lubsan, the runtime of UndefinedBehaviorSanitizer";
        }
        return name.startsWith("GOMP_") || name.startsWith("omp_") ? "-fopenmp" : null;
    }

    @Override
    public @Nullable String whyMissing(String name) {
        return MissingNames.explain(process, name);
    }

    private Library archives() {
        archives = archives == null ? newLibrary() : archives;
        // After a failure, such as a lack of descriptors, this goes on where it was.
        for (; archivesAdded < STATIC_ARCHIVES.size(); archivesAdded++) {
            for (Path folder : host.libraryFolders()) {
                Path file = folder.resolve(STATIC_ARCHIVES.get(archivesAdded));
                if (Files.isRegularFile(file)) {
                    archives.add(file);
                    break;
                }
            }
        }
        return archives;
    }

    @Override
    public List<String> openedLibraries() {
        List<String> names = new ArrayList<>();
        for (Map.Entry<Part, @Nullable SharedLibrary> entry : opened.entrySet()) {
            if (entry.getValue() != null) {
                names.add(entry.getKey().soname);
            }
        }
        return names;
    }

    @Override
    public long mainStackSize() {
        try (Arena arena = host.confinedArena()) {
            long limit = arena.allocate(2L * Long.BYTES, Long.BYTES).address();
            host.call(function("getrlimit"), RLIMIT_STACK, limit, 0, 0);
            long soft = host.getLong(limit);
            return soft == 0 ? DEFAULT_STACK : soft < 0 ? Long.MAX_VALUE : soft;
        }
    }

    @Override
    public void shareFaults() {
        host.call(helper("__tenon_program_share_faults"), 0, 0, 0, 0);
    }

    @Override
    public Optional<String> unwinderOfLlvmRuntime() {
        return LlvmCxxRuntime.usesOwnUnwinder(linux) ? Optional.of(LlvmCxxRuntime.UNWINDER) : Optional.empty();
    }

    @Override
    public long jvmFaultHandler() {
        return host.loader().globalAddress("JVM_handle_linux_signal");
    }

    @Override
    public List<Export> interposers() {
        List<Export> exports = new ArrayList<>();
        for (Map.Entry<String, String> interposer :
                policy.actsAsExecutable() ? INTERPOSERS.entrySet() : Set.<Map.Entry<String, String>>of()) {
            if (isStarted(interposer.getValue())) {
                boolean function = !interposer.getKey().equals(STACK_END);
                exports.add(new Export(interposer.getKey(), helper(interposer.getValue()), 0, function));
            }
        }
        return exports;
    }

    @Override
    public long argumentVector() {
        return policy.actsAsExecutable()
                ? super.argumentVector()
                : StartVector.in(process).forGuests(environ());
    }

    @Override
    protected long newArgumentVector(Program program) {
        return StartVector.in(process).forProgram(program.arguments(), program.environment());
    }

    @Override
    protected long firstEnvironment(Program program) {
        return StartVector.environmentOf(argumentVector(), argumentCount());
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
