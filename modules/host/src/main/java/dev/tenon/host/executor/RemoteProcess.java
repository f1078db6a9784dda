package dev.tenon.host.executor;

import dev.tenon.core.LinkException;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.Downcalls;
import dev.tenon.host.executor.Control.Service;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An executor, with its calls and its memory. Whatever needs it throws {@link NativeCrashException} once it has ended.
 * Addresses and descriptors are the executor's, unless they are called views.
 */
public final class RemoteProcess {
    /** The place of errno after the words of a {@code struct results}. */
    static final int ERRNO = 6;

    /** What Tenon's own calls are given at least, since a busy machine can hold up any of them. */
    private static final long LEAST_PATIENCE_NANOS = 1_000_000_000;

    private static final long DEAF_NANOS = 10_000_000;
    private static final long LARGEST_TRANSFER = 1 << 20;
    private static final int O_RDWR_CLOEXEC = 0x80002;
    private static final int NAME_WORDS = 4;
    private static final int MS_ASYNC = 1;

    public final Pointers pointers = new Pointers(this);
    public final RemoteUpcalls upcalls = new RemoteUpcalls(this);

    final SharedHeap heap = new SharedHeap(this);
    final Steward steward;

    private final Control control;
    private final Fate fate;
    private final Exchange exchange;
    private final Channels channels;
    private final Exchange.Patience forUser;
    private final Exchange.Patience forTenon;
    private final String folder;
    private final int id;
    private final boolean isLaunched;
    private final Map<String, Long> functions = new ConcurrentHashMap<>();

    /** Starts the program, and does not wait for it. */
    public RemoteProcess(byte[] program, ExecutorSettings settings) {
        forUser = new Exchange.Patience(settings.timeoutNanos(), DEAF_NANOS);
        forTenon = new Exchange.Patience(Math.max(settings.timeoutNanos(), LEAST_PATIENCE_NANOS), LEAST_PATIENCE_NANOS);
        control = new Control(program);
        steward = new Steward(control);
        SystemProcess child = spawn(program, settings);
        id = child.id();
        isLaunched = child instanceof LaunchedProcess;
        folder = "/proc/".concat(Integer.toString(id));
        fate = new Fate(child, control, settings);
        exchange = new Exchange(fate, upcalls);
        channels = new Channels(control, exchange, forTenon, settings.program() != null);
        steward.setRound(this::attend);
    }

    private SystemProcess spawn(byte[] executor, ExecutorSettings settings) {
        SessionContext.Program program = settings.program();
        boolean started = false;
        try {
            steward.start();
            started = true;
            return steward.ask(() -> program == null
                    ? Child.start(settings, control)
                    : ProgramLaunch.start(executor, program, settings.loader(), control));
        } catch (RuntimeException | Error e) {
            if (started) {
                steward.dismiss(() -> {});
            } else {
                control.close();
            }
            throw e;
        } finally {
            if (program == null) { // A program's executor opens it by its name.
                Posix.call("close", control.file);
            }
        }
    }

    private void attend() {
        if (fate.look()) {
            channels.wakeAll();
        } else {
            channels.serveNewThreads();
            channels.retireEnded();
        }
    }

    public int id() {
        return id;
    }

    /** Its folder in {@code /proc}. */
    public String folder() {
        return folder;
    }

    /** Looks afresh. */
    public boolean hasEnded() {
        return fate.look();
    }

    public void checkAlive() {
        fate.checkAlive();
    }

    /** The same after something has failed that its end would explain. One that is dying cannot be reaped yet. */
    public void checkAnswers() {
        call(function("getpid"));
    }

    /** See {@link Channels#keepFirst}. */
    void keepFirstThread(boolean othersMayCall) {
        channels.keepFirst(othersMayCall ? function("__tenon_start_deaf_thread") : 0);
    }

    void releaseFirstThread() {
        channels.releaseFirst();
    }

    // Calls.

    /** One of Tenon's own calls, with up to six words. It leaves the floating-point modes as they were. */
    public long call(long function, long... arguments) {
        return callForResults(function, arguments)[0];
    }

    /** The same for the errno that it leaves. */
    public int errorOf(long function, long... arguments) {
        return (int) callForResults(function, arguments)[ERRNO];
    }

    private long[] callForResults(long function, long... arguments) {
        long[] words = new long[1 + arguments.length];
        words[0] = function;
        System.arraycopy(arguments, 0, words, 1, arguments.length);
        return exchange(Channel.CALL_KEEPING_MODES, words, arguments.length, 0, forTenon);
    }

    long[] callForUser(long[] words, int generals, int vectors) {
        return exchange(Channel.CALL, words, generals, vectors, forUser);
    }

    private long[] exchange(byte message, long[] words, int generals, int vectors, Exchange.Patience patience) {
        fate.checkAlive();
        return channels.use(channel -> {
            exchange.call(channel, message, words, generals, vectors, patience);
            long[] results = new long[ERRNO + 1];
            for (int i = 0; i < ERRNO; i++) {
                results[i] = channel.word(i);
            }
            results[ERRNO] = channel.error();
            return results;
        });
    }

    /** For giving back what an executor that has ended no longer has. */
    void callIfAlive(String function, long first, long second) {
        try {
            if (!fate.isOver()) {
                call(function(function), first, second);
            }
        } catch (NativeCrashException _) {
            // The next call says so.
        }
    }

    long service(Service service) {
        fate.checkAlive();
        return channels.use(_ -> control.addressOf(service));
    }

    /** The address of a function that the C library is known to have. */
    public long function(String name) {
        Long known = functions.get(name);
        if (known == null) {
            // In registers, since the heap cannot grow without functions.
            long[] text = new long[NAME_WORDS];
            MemorySegment.ofArray(text).setString(0, name);
            known = call(service(Service.FIND_FUNCTION), text);
            functions.put(name, known);
        }
        return known;
    }

    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        String objection = function.address() == 0 ? "is null" : pointers.objectionTo(function);
        if (objection != null) {
            throw new IllegalArgumentException("the function " + function + " " + objection);
        }
        return RemoteDowncall.handleFor(descriptor, options)
                .bindTo(new RemoteDowncall.Entry(this, function.address(), function, null));
    }

    /** See {@link dev.tenon.host.Executor#downcalls}. */
    public static Downcalls downcalls() {
        return RemoteDowncalls.INSTANCE;
    }

    private enum RemoteDowncalls implements Downcalls {
        INSTANCE;

        @Override
        public MethodHandle handleFor(FunctionDescriptor descriptor) {
            return RemoteDowncall.handleFor(descriptor);
        }
    }

    /** See {@link dev.tenon.host.Executor#entry}. */
    public Object entry(long function, Arena scope) {
        boolean isGlobal = !(scope instanceof RemoteScope)
                && scope.scope().equals(Arena.global().scope());
        return new RemoteDowncall.Entry(this, function, null, isGlobal ? null : pointers.scopeFor(scope));
    }

    // Memory.

    /** Memory that both sides see at one address, for one call. */
    @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
    public Arena confinedArena() {
        return new SharedArena(this, Arena.ofConfined(), false);
    }

    /** Such memory for any thread. It stays readable after the executor has ended. */
    @SuppressWarnings("MustBeClosedChecker")
    public Arena sharedArena() {
        return new SharedArena(this, Arena.ofShared(), true);
    }

    /** Such memory that stays until the scope ends, which may be never, or the executor is closed. */
    public Arena arenaWithin(Arena scope) {
        return heap.arenaWithin(scope);
    }

    /** Fills a segment from the executor's memory. A bad address ends the executor. */
    public void read(long address, MemorySegment into) {
        transfer(address, into, true);
    }

    public void write(long address, MemorySegment from) {
        transfer(address, from, false);
    }

    private void transfer(long address, MemorySegment own, boolean reads) {
        try (Arena arena = confinedArena()) {
            MemorySegment buffer = arena.allocate(Math.min(own.byteSize(), LARGEST_TRANSFER));
            for (long at = 0; at < own.byteSize(); at += buffer.byteSize()) {
                long size = Math.min(buffer.byteSize(), own.byteSize() - at);
                if (reads) {
                    call(function("memcpy"), buffer.address(), address + at, size);
                    MemorySegment.copy(buffer, 0, own, at, size);
                } else {
                    MemorySegment.copy(own, at, buffer, 0, size);
                    call(function("memcpy"), address + at, buffer.address(), size);
                }
            }
        }
    }

    /** The bytes before the first element of this size that is a zero byte, or begins with a zero word. */
    public long measure(long address, int elementSize) {
        return call(service(Service.MEASURE), address, elementSize);
    }

    boolean isMapped(long address) {
        return (int) call(function("msync"), address & -Posix.PAGE, 1, MS_ASYNC) == 0;
    }

    /** A file in memory of this size. */
    public int newFile(long size) {
        long file = call(service(Service.NEW_FILE), size);
        if (file < 0) {
            throw Posix.failure("create " + size + " bytes of shared memory", -file);
        }
        return (int) file;
    }

    /** Maps one of its files in memory into the JVM, near this address unless it is 0. */
    public long viewOf(int file, long near, long size, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            long path = arena.allocateFrom(String.join("/fd/", folder, Integer.toString(file)))
                    .address();
            long own = (int) Posix.callOrThrow("open the executor's memory", "open", path, O_RDWR_CLOEXEC);
            try {
                return Posix.mapSealed(near, size, flags, own, 0);
            } finally {
                Posix.call("close", own);
            }
        } catch (LinkException failure) {
            checkAnswers();
            throw failure;
        }
    }

    /** Maps a file at this address, or anywhere for 0, so that a forked child gets a copy. Takes the descriptor over. */
    public long mapWindow(long address, long size, int protection, int file) {
        long mapped = call(service(Service.MAP_WINDOW), address, size, protection, file);
        if (mapped < 0) {
            throw Posix.failure("map " + size + " bytes of memory", -mapped);
        }
        return mapped;
    }

    public void forgetWindow(long address) {
        call(service(Service.FORGET_WINDOW), address);
    }

    /** The JVM is exiting, and so does the executor. Under a call it only flushes its streams, and is killed with the JVM. */
    public void exitWithJvm() {
        if (channels.anyIsBusy()) {
            callIfAlive("fflush", 0, 0);
        } else {
            fate.finish(channels::requestFinish, forTenon.nanos());
        }
    }

    /** Has the executor exit, and waits until it is gone. The user's own process stays until the JVM has said why it ends. */
    public void close() {
        if (isLaunched) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::end));
        } else {
            end();
        }
    }

    private void end() {
        fate.finish(channels::requestFinish, forTenon.nanos());
        channels.wakeAll();
        upcalls.clear();
        heap.close();
        steward.dismiss(pointers::killAll);
    }
}
