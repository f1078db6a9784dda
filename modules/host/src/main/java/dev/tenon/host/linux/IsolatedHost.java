package dev.tenon.host.linux;

import dev.tenon.core.NativeCrashException;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.Downcalls;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.ProgramStart;
import dev.tenon.host.common.PendingReleases;
import dev.tenon.host.executor.ExecutorSettings;
import dev.tenon.host.executor.Pointers;
import dev.tenon.host.executor.RemoteProcess;
import dev.tenon.host.executor.RemoteProgram;
import dev.tenon.stubs.Helpers;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One session's executor. It links as {@link LinuxHost} does, but every call and every address is another process's. */
final class IsolatedHost extends LinuxHost {

    private static volatile byte @Nullable [] program;

    /** For what only the JVM's own process can do. */
    private final LinuxHost own;

    private final ExecutorProcess executor;
    private final RemoteProcess remote;
    private final PendingReleases releases = new PendingReleases();
    private final AtomicBoolean closed = new AtomicBoolean();

    private final Role role;

    private enum Role {
        ISOLATED,
        PROGRAM,
        /** A plugin's, whose functions a program may be bound to. The process is the program's to end. */
        GUEST_OF_PROGRAM
    }

    private IsolatedHost(LinuxHost own, ExecutorProcess executor, Role role) {
        super(executor);
        this.role = role;
        this.own = own;
        this.executor = executor;
        remote = executor.remote;
    }

    /** The result takes the JVM's host over. A program has an executor of another kind. */
    static IsolatedHost start(LinuxHost own, long timeoutNanos, SessionContext.@Nullable Program forProgram) {
        byte[] bytes = forProgram == null ? program : null;
        if (bytes == null) {
            bytes = Helpers.executor(own.classifier(), forProgram != null)
                    .orElseThrow(() -> own.lacks("an executor in this build of tenon-stubs"));
            program = forProgram == null ? bytes : program;
        }
        long environment =
                NativeMemory.getLong(DlHandle.globalScope(own.process).find("environ"));
        ExecutorSettings settings =
                new ExecutorSettings(CLibraryCheck.loader(), environment, timeoutNanos, own::demangle, forProgram);
        return new IsolatedHost(
                own,
                new ExecutorProcess(new RemoteProcess(bytes, settings)),
                forProgram == null ? Role.ISOLATED : Role.PROGRAM);
    }

    @Override
    public Host share(Host other) {
        return role == Role.PROGRAM ? new IsolatedHost((LinuxHost) other, executor, Role.GUEST_OF_PROGRAM) : other;
    }

    @Override
    public @Nullable String whyForeign(long address) {
        return objectionTo(MemorySegment.ofAddress(address));
    }

    @Override
    ProgramStart newProgramStart(SessionContext session) {
        return new RemoteProgram(remote, session);
    }

    @Override
    public boolean isIsolated() {
        return true;
    }

    @Override
    public boolean hasCrashed() {
        return remote.hasEnded();
    }

    @Override
    public void checkAlive() {
        remote.checkAlive();
    }

    @Override
    public synchronized String demangle(String name) {
        return own.demangle(name);
    }

    @Override
    public long processId() {
        return remote.id();
    }

    // Calls.

    @Override
    public long call(long function, long[] arguments) {
        return remote.call(function, arguments);
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return remote.downcall(function, descriptor, options);
    }

    @Override
    public Downcalls downcalls() {
        return RemoteProcess.downcalls();
    }

    @Override
    public Object entry(long function, Arena scope) {
        return remote.entry(function, scope);
    }

    @Override
    public MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor) {
        return upcall(target, descriptor, Arena.global());
    }

    @Override
    public MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor, Arena arena) {
        return segment(executor.upcall(target, descriptor, arena), 0, arena);
    }

    // Addresses.

    @Override
    public Arena newScope() {
        return remote.pointers.newScope();
    }

    @Override
    public MemorySegment segment(long address, long size, Arena scope) {
        return remote.pointers.segment(address, size, scope);
    }

    @Override
    public MemorySegment pointer(long address, long size) {
        return remote.pointers.received(address, size);
    }

    @Override
    public void onClose(Arena arena, Runnable action) {
        remote.pointers.onClose(arena, action);
    }

    @Override
    public boolean isStillUsing(Arena arena) {
        return remote.pointers.isInUse(arena);
    }

    @Override
    public @Nullable String objectionTo(MemorySegment pointer) {
        return remote.pointers.objectionTo(pointer);
    }

    // Memory.

    @Override
    public Arena newArena() {
        checkAlive();
        return remote.sharedArena();
    }

    @Override
    public Arena confinedArena() {
        return remote.confinedArena();
    }

    @Override
    public Arena autoArena() {
        return remote.arenaWithin(Arena.ofAuto());
    }

    @Override
    public long getLong(long address) {
        return executor.getLong(address);
    }

    @Override
    public void putLong(long address, long value) {
        executor.putLong(address, value);
    }

    @Override
    public String getString(long address) {
        return executor.getString(address);
    }

    @Override
    public byte[] read(long address, int size) {
        return executor.read(address, size);
    }

    @Override
    public void write(long address, byte[] bytes) {
        executor.write(address, bytes);
    }

    @Override
    public MemorySegment contentsOf(long address, long size) {
        MemorySegment copy = Arena.ofAuto().allocate(size, 2 * Long.BYTES);
        remote.read(address, copy);
        return copy;
    }

    @Override
    public String textAt(MemorySegment pointer) {
        return remote.pointers.isForJvm(pointer)
                ? own.textAt(pointer)
                : remote.pointers.using(pointer, () -> getString(pointer.address()));
    }

    @Override
    public void copy(MemorySegment from, MemorySegment to, long size) {
        Pointers pointers = remote.pointers;
        if (pointers.isForJvm(from) && pointers.isForJvm(to)) {
            own.copy(from, to, size);
        } else if (pointers.isForJvm(to)) {
            pointers.using(from, () -> {
                remote.read(from.address(), sized(to, size));
                return to;
            });
        } else {
            MemorySegment bytes = pointers.isForJvm(from)
                    ? sized(from, size)
                    : pointers.using(from, () -> contentsOf(from.address(), size));
            pointers.using(to, () -> {
                remote.write(to.address(), bytes);
                return to;
            });
        }
    }

    // The end.

    @Override
    public void releaseWhen(BooleanSupplier idle, Runnable release) {
        try {
            releases.add(this, () -> hasCrashed() || idle.getAsBoolean(), release);
        } catch (NativeCrashException _) {
            // All that it held has gone with it.
        }
    }

    @Override
    public void afterShutdownHooks(Runnable action) {
        own.afterShutdownHooks(() -> {
            try {
                action.run();
            } finally {
                if (!closed.get()) {
                    remote.exitWithJvm();
                }
            }
        });
    }

    /** Nothing waits for the executor's threads, which end with it. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            try {
                if (role != Role.GUEST_OF_PROGRAM) {
                    executor.close();
                }
            } finally {
                own.close();
            }
        }
    }
}
