package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.ThreadWatch;
import dev.tenon.stubs.Helpers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The shared library of registry.h. It is loaded when code first refers to a function that it stands in for, and stays
 * while there is such code, or a thread that it knows of.
 */
final class ThreadRegistry implements ThreadWatch {
    private static final String START_THREAD =
            "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE";

    /** The functions of the C and C++ libraries, each with the name of its stand-in after the prefix. */
    static final Map<String, String> STAND_INS = Map.ofEntries(
            Map.entry("pthread_create", "pthread_create"),
            Map.entry("thrd_create", "thrd_create"),
            Map.entry(START_THREAD, "start_thread"),
            Map.entry("__cxa_thread_atexit", "thread_atexit"),
            Map.entry("__cxa_thread_atexit_impl", "thread_atexit"),
            Map.entry("pthread_key_create", "key_create"),
            Map.entry("__pthread_key_create", "key_create"),
            Map.entry("pthread_key_delete", "key_delete"),
            Map.entry("pthread_setspecific", "setspecific"),
            Map.entry("tss_create", "tss_create"),
            Map.entry("tss_delete", "key_delete"),
            Map.entry("tss_set", "tss_set"));

    // The values of enum use.
    private static final long UNUSED = 0;
    private static final long DESTRUCTORS_DUE = 2;

    /** What to list among the libraries that a synthetic DSO needs. */
    final String name;

    private final LinuxProcess process;
    private final DlHandle library;
    private final long startedThreads;
    private final long cleanup;
    private final Map<String, Long> functions = new ConcurrentHashMap<>();

    private ThreadRegistry(String name, DlHandle library) {
        this.name = name;
        this.library = library;
        process = library.process();
        startedThreads = library.find("tenon_started_threads");
        // Freeing memory must not need any, and these are asked then.
        for (String function : List.of("thread_use", "forget", "is_idle")) {
            var _ = function(function);
        }
        cleanup = LibcCleanups.in(process).unloadIf(function("is_idle"), library.handle());
        UnloadCleanups.cancel(library.cleanup());
    }

    /** Copies of Tenon share it, if they have the same build of it. */
    static ThreadRegistry open(LinuxProcess process) {
        String host = "linux-" + LinuxMachine.OWN.name;
        Optional<byte[]> bytes = Helpers.threadRegistry(host);
        if (bytes.isEmpty()) {
            throw Origin.NONE.error(
                    Problem.Kind.UNSUPPORTED, "this build of tenon-stubs has no registry.so for " + host);
        }
        String name = LibraryNames.shared("threads-" + Integer.toHexString(Arrays.hashCode(bytes.get())));
        DlHandle library = DlHandle.tryOpen(process, name, DlHandle.RTLD_NOLOAD);
        if (library == null) {
            try (AnonymousFile file = AnonymousFile.of(process, MemorySegment.ofArray(bytes.get()), name)) {
                library = DlHandle.open(process, file.path(), 0);
                LinkMap.rename(process, library.handle(), name);
            } catch (DlHandle.Refusal refusal) {
                throw refusal.toFailure("cannot load Tenon's registry of threads");
            }
        }
        try {
            return new ThreadRegistry(name, library);
        } catch (RuntimeException | Error e) {
            library.close();
            throw e;
        }
    }

    boolean isIdle() {
        return process.call(function("is_idle")) != 0;
    }

    void close() {
        UnloadCleanups.cancel(cleanup);
        library.close();
    }

    /** The address of one of its functions, by its name after the prefix. */
    long function(String suffix) {
        Long known = functions.get(suffix);
        if (known == null) {
            known = library.find("tenon_".concat(suffix));
            functions.put(suffix, known);
        }
        return known;
    }

    /** The stand-in for one of {@link #STAND_INS}. */
    long standInFor(String original) {
        if (original.equals(START_THREAD)) {
            DlHandle cxx = DlHandle.openForGood(process, "libstdc++.so.6");
            process.putLong(function("real_start_thread"), cxx == null ? 0 : cxx.find(START_THREAD));
        }
        return function(STAND_INS.getOrDefault(original, original));
    }

    /** Whether a library that is loaded asks for this name. */
    boolean isNeeded(String library) {
        try (Arena arena = process.confinedArena()) {
            return process.call(function("is_needed"), NativeMemory.string(arena, library)) != 0;
        }
    }

    @Override
    public boolean hasStartedThreads() {
        return process.getLong(startedThreads) != 0;
    }

    @Override
    public boolean isRunning(long start, long end) {
        return process.call(function("thread_use"), start, end, 1) != UNUSED;
    }

    @Override
    public boolean isInUse(long start, long end) {
        return process.call(function("thread_use"), start, end) != UNUSED;
    }

    @Override
    public boolean hasDestructorsDue(long start, long end) {
        return process.call(function("thread_use"), start, end) == DESTRUCTORS_DUE;
    }

    @Override
    public void retire(long start, long end, boolean arraysToo) {
        process.call(function("retire"), start, end, arraysToo ? 1 : 0);
    }

    @Override
    public void retireVariables(long module, long start, long end) {
        process.call(function("retire_variables"), module, start, end);
    }

    @Override
    public void runDue() {
        process.call(function("run_due"));
    }

    @Override
    public void forget(long start, long end) {
        process.call(function("forget"), start, end);
    }

    @Override
    public long keepMemoryIfInUse(long start, long end) {
        return LibcCleanups.in(process).keepMemoryIf(function("thread_use"), start, end);
    }

    /** Registers a library's unload cleanups: its destructors are waited for, and it stays if threads still run it. */
    void awaitOnUnload(long start, long end, long[] cleanups) {
        if (LibcCleanups.in(process).isEnabled()) {
            cleanups[0] = LibcCleanups.in(process)
                    .callWith(UnloadCleanups.Stage.THREADS, function("retire_and_wait"), start, end);
            cleanups[1] = keepMemoryIfInUse(start, end);
            cleanups[2] = LibcCleanups.in(process)
                    .callWith(UnloadCleanups.Stage.REGISTRATIONS, function("forget"), start, end);
        }
    }

    @Override
    public List<Key> keysOf(long record) {
        List<Key> keys = new ArrayList<>(0);
        try (Arena arena = process.confinedArena()) {
            long words = arena.allocate(2L * Long.BYTES, Long.BYTES).address();
            for (long key = -1; (key = process.call(function("next_key"), record, key + 1, words)) >= 0; ) {
                keys.add(new Key(key, process.getLong(words), process.getLong(words + Long.BYTES)));
            }
        }
        return keys;
    }

    @Override
    public void handOver(Key key, long record) {
        process.call(function("hand_over_key"), key.number(), record);
    }
}
