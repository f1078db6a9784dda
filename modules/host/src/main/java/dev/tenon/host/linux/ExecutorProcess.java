package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.FloatState;
import dev.tenon.host.executor.RemoteProcess;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The executor of one isolated session. */
final class ExecutorProcess extends LinuxProcess {
    /** Anything longer is taken for garbage. */
    private static final int LONGEST_TEXT = 256 << 20;

    private static final int IPC_PRIVATE = 0;
    private static final int IPC_RMID = 0;
    private static final int OWNER_MAY_ALL = 0x1c0;
    private static final int SHM_NORESERVE = 0x1000;
    private static final int SHM_RDONLY_REMAP_EXEC = 0xd000;

    final RemoteProcess remote;

    /** The size of each view that the JVM has, by its address. What a crash leaves of them goes with the process. */
    private final Map<Long, Long> views = new ConcurrentHashMap<>();

    ExecutorProcess(RemoteProcess remote) {
        this.remote = remote;
    }

    @Override
    boolean isJvm() {
        return false;
    }

    @Override
    void checkAlive() {
        remote.checkAnswers();
    }

    @Override
    String folder() {
        return remote.folder();
    }

    @Override
    long invoke(long function, long a, long b, long c, long d, long e, long f) {
        return remote.call(function, a, b, c, d, e, f);
    }

    @Override
    int errorOf(CFunction function, long... arguments) {
        return remote.errorOf(addressOf(function), arguments);
    }

    @Override
    long lookUp(CFunction function) {
        return remote.function(function.symbol);
    }

    @Override
    long callback(MethodHandle target, Arena arena) {
        return upcall(target, FunctionDescriptor.ofVoid(), arena);
    }

    /** The address of a stub that calls the method, until the arena closes. */
    long upcall(MethodHandle target, FunctionDescriptor descriptor, Arena arena) {
        long entry = remote.upcalls.entry();
        long number = remote.upcalls.add(target, descriptor);
        remote.pointers.onClose(arena, () -> remote.upcalls.remove(number));
        List<Block> stub = SlabAllocator.in(this)
                .allocate(
                        CodeMemory.Reach.NEAR_C_LIBRARY,
                        List.of(new CodeMemory.Need(CodeMemory.Pool.CODE, CodeMemory.Pool.CODE.granule(), 1)));
        Block code = stub.getFirst();
        remote.pointers.onClose(arena, () -> free(code));
        LinuxMachine.OWN.putUpcallStub(code.bytes(), number, entry);
        SlabAllocator.in(this).makeRunnable(stub);
        return code.address();
    }

    /** The arena may close long after the session, and the block's view with that. */
    private void free(Block code) {
        try {
            if (!remote.hasEnded()) {
                code.free(0, code.size());
            }
        } catch (NativeCrashException _) {
            // The next call says so.
        }
    }

    @Override
    long getLong(long address) {
        long[] word = new long[1];
        remote.read(address, MemorySegment.ofArray(word));
        return word[0];
    }

    @Override
    void putLong(long address, long value) {
        remote.write(address, MemorySegment.ofArray(new long[] {value}));
    }

    @Override
    byte[] read(long address, int size) {
        byte[] bytes = new byte[size];
        remote.read(address, MemorySegment.ofArray(bytes));
        return bytes;
    }

    @Override
    byte[] readUntilZero(long address, int elementSize) {
        long size = remote.measure(address, elementSize);
        if (size < 0 || size > LONGEST_TEXT) {
            throw new IllegalArgumentException(
                    "the text at 0x" + Long.toHexString(address) + " has over " + LONGEST_TEXT + " bytes");
        }
        return read(address, (int) size);
    }

    @Override
    void write(long address, byte[] bytes) {
        remote.write(address, MemorySegment.ofArray(bytes));
    }

    @Override
    Arena confinedArena() {
        return remote.confinedArena();
    }

    @Override
    Arena lastingArena() {
        return remote.arenaWithin(Arena.global());
    }

    @Override
    long viewOf(int descriptor, long size, boolean whole) {
        long view = remote.viewOf(descriptor, 0, size, whole ? Syscalls.MAP_POPULATE : 0);
        views.put(view, size);
        return view;
    }

    /**
     * Maps code and then constants, and returns the view. System V's is the only memory without a file that two programs
     * can share.
     */
    long mapWithoutFile(long address, long code, long constants) {
        int id = (int) JvmProcess.INSTANCE.call(
                CFunction.SHMGET, IPC_PRIVATE, code + constants, SHM_NORESERVE | OWNER_MAY_ALL);
        long view = id < 0 ? -1 : JvmProcess.INSTANCE.call(CFunction.SHMAT, id, 0, 0);
        JvmProcess.INSTANCE.call(
                CFunction.SHMCTL, id, IPC_RMID, 0); // It goes with its last mapping, and can be mapped until then.
        if (view != -1) {
            views.put(view, code + constants);
        }
        if (view == -1 || call(CFunction.SHMAT, id, address, SHM_RDONLY_REMAP_EXEC) != address) {
            closeView(view, code + constants);
            throw Origin.NONE.error(
                    Problem.Kind.HOST_FAILURE,
                    "cannot map System V shared memory, which perf needs for an executor's code");
        }
        call(CFunction.MPROTECT, address + code, constants, Syscalls.PROT_READ);
        return view;
    }

    @Override
    void closeView(long view, long size) {
        if (views.remove(view, size)) {
            JvmProcess.INSTANCE.closeView(view, size);
        }
    }

    @Override
    Window mapZeros(long address, long size, boolean processWrites) {
        return share(address, size, processWrites, new byte[0]);
    }

    @Override
    Window windowOnPage(long address) {
        return share(address, Syscalls.PAGE, false, read(address, (int) Syscalls.PAGE));
    }

    /** Other threads may be reading what is there, so the file is filled before it is mapped. */
    private Window share(long address, long size, boolean processWrites, byte[] contents) {
        int file = remote.newFile(size);
        long view;
        try {
            view = viewOf(file, size, false);
        } catch (LinkException e) {
            call(CFunction.CLOSE, file);
            throw e;
        }
        try {
            NativeMemory.buffer(view, size).put(contents);
            int protection = Syscalls.PROT_READ | (processWrites ? Syscalls.PROT_WRITE : 0);
            return new Window(remote.mapWindow(address, size, protection, file), view, size);
        } catch (RuntimeException | Error e) {
            closeView(view, size);
            throw e;
        }
    }

    @Override
    void closeWindow(Window window) {
        remote.forgetWindow(window.address());
        closeView(window.view(), window.size());
    }

    @Override
    @Nullable
    FloatState floatState() {
        return null;
    }

    void close() {
        try {
            remote.close();
        } finally {
            views.forEach(this::closeView);
        }
    }
}
