package dev.tenon.host.executor;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.host.Alignment;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** The file that the JVM shares with an executor from the start: its program, its {@code struct control} and its channels. */
final class Control {
    static final int CHANNELS = 8192;
    static final int FIRST_UPCALL_CHANNEL = CHANNELS / 2;
    static final VarHandle INT = JAVA_INT.varHandle();

    /** How often a thread looks at its channel before it offers its core: about as long as a short call takes. */
    static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 100 : 0;

    /** The functions that the executor lists, by their offsets. */
    enum Service {
        FIND_FUNCTION(0),
        START_THREAD(8),
        NEW_FILE(16),
        MAP_WINDOW(24),
        FORGET_WINDOW(32),
        MEASURE(40),
        UPCALL_ENTRY(48);

        private final int offset;

        Service(int offset) {
            this.offset = offset;
        }
    }

    private static final int SIZE = 64 << 10;
    private static final long MAPPED_SIZE = SIZE + (long) CHANNELS * Channel.SIZE;
    private static final long BELL = 56;
    private static final long UPCALL_CHANNELS = 60;
    private static final long SPINS_AT = 64;
    private static final long REPORT = 68;
    private static final int MFD_CLOEXEC_AND_ALLOW_SEALING = 3;

    /** Open until the executor has been started. */
    final int file;

    /** Where the control is in the file. */
    final long offset;

    /** A thread that is late finds the memory closed, and not unmapped. */
    @SuppressWarnings("MustBeClosedChecker")
    private final Arena arena = Arena.ofShared();

    private final MemorySegment memory;

    Control(byte[] program) {
        offset = Alignment.roundUp(program.length, Posix.PAGE);
        try (Arena texts = Arena.ofConfined()) {
            long name = texts.allocateFrom("tenon-executor").address();
            file = (int) Posix.callOrThrow(
                    "create the executor's file", "memfd_create", name, MFD_CLOEXEC_AND_ALLOW_SEALING);
            try {
                Posix.callOrThrow("size the executor's file", "ftruncate", file, offset + MAPPED_SIZE);
                long bytes = texts.allocateFrom(JAVA_BYTE, program).address();
                Posix.callOrThrow("write the executor's program", "pwrite", file, bytes, program.length, 0);
                long address = Posix.mapSealed(0, MAPPED_SIZE, 0, file, offset);
                memory = MemorySegment.ofAddress(address).reinterpret(MAPPED_SIZE, arena, null);
            } catch (RuntimeException | Error e) {
                Posix.call("close", file);
                throw e;
            }
        }
        memory.set(JAVA_INT, SPINS_AT, SPINS);
    }

    /** Valid once the executor has answered a call. */
    long addressOf(Service service) {
        return memory.get(JAVA_LONG, service.offset);
    }

    MemorySegment channel(int index) {
        return memory.asSlice(SIZE + (long) index * Channel.SIZE, Channel.SIZE);
    }

    int upcallChannels() {
        return Math.clamp((int) INT.getVolatile(memory, UPCALL_CHANNELS), 0, CHANNELS - FIRST_UPCALL_CHANNEL);
    }

    CrashReport report() {
        return new CrashReport(memory.asSlice(REPORT, SIZE - REPORT));
    }

    int bell() {
        return (int) INT.getVolatile(memory, BELL);
    }

    void awaitBell(int last, long nanos) {
        Posix.await(memory.address() + BELL, last, nanos);
    }

    void ring() {
        var _ = (int) INT.getAndAdd(memory, BELL, 1);
        Posix.wake(memory.address() + BELL);
    }

    void close() {
        arena.close();
        Posix.unmap(memory.address(), MAPPED_SIZE);
    }
}
