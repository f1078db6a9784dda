package dev.tenon.host.executor;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/** The JVM's end of a {@code struct channel}, which one thread uses at a time. */
final class Channel {
    static final int SIZE = 2 << 10;
    static final int WORDS = SIZE / Long.BYTES - 3;

    // The values of enum message.
    static final byte CALL = 1;
    static final byte CALL_KEEPING_MODES = 2;
    static final byte UPCALL = 3;
    static final byte RETURN = 4;
    static final byte QUIT = 5;
    static final byte GREETING = 6;

    // Of enum channel_state.
    static final int FREE = 0;
    static final int UNSERVED = 2;
    static final int SERVED = 3;

    // Of enum turn.
    private static final int EXECUTORS_TURN = 1;
    private static final int SLEEPING = 2;

    private static final long TURN = 0;
    private static final long MESSAGE = 4;
    private static final long GENERALS = 5;
    private static final long VECTORS = 6;
    private static final long STACK_WORDS = 8;
    private static final long ERROR = 12;
    private static final long FIRST_WORD = 16;
    private static final long STATE = SIZE - 8;
    private static final long THREAD = SIZE - 4;

    final int index;

    /** How long the last call took for which its thread slept. */
    long lastWaitNanos;

    private final MemorySegment memory;

    Channel(Control control, int index) {
        this.index = index;
        memory = control.channel(index);
    }

    /** For a new thread of the executor's to serve. */
    void reset() {
        memory.set(JAVA_INT, THREAD, 0);
        Control.INT.setVolatile(memory, TURN, 0);
        setState(SERVED);
    }

    int state() {
        return (int) Control.INT.getVolatile(memory, STATE);
    }

    void setState(int state) {
        Control.INT.setVolatile(memory, STATE, state);
    }

    /** The number of the executor's thread. */
    int thread() {
        return memory.get(JAVA_INT, THREAD);
    }

    byte message() {
        return memory.get(JAVA_BYTE, MESSAGE);
    }

    int error() {
        return memory.get(JAVA_INT, ERROR);
    }

    long word(int at) {
        return memory.get(JAVA_LONG, FIRST_WORD + (long) at * Long.BYTES);
    }

    /** Written at once, since the other side is watching the same cache line. */
    void post(byte message, long[] words, int generals, int vectors) {
        for (int i = words.length - 1; i >= 0; i--) {
            memory.set(JAVA_LONG, FIRST_WORD + (long) i * Long.BYTES, words[i]);
        }
        memory.set(JAVA_BYTE, MESSAGE, message);
        memory.set(JAVA_BYTE, GENERALS, (byte) generals);
        memory.set(JAVA_BYTE, VECTORS, (byte) vectors);
        memory.set(JAVA_INT, STACK_WORDS, words.length - 1 - generals - vectors);
        if (((int) Control.INT.getAndSet(memory, TURN, EXECUTORS_TURN) & SLEEPING) != 0) {
            wake();
        }
    }

    boolean isOwnTurn() {
        return ((int) Control.INT.getAcquire(memory, TURN) & EXECUTORS_TURN) == 0;
    }

    /** May return early. */
    void sleep(long nanos) {
        int before = (int) Control.INT.compareAndExchange(memory, TURN, EXECUTORS_TURN, EXECUTORS_TURN | SLEEPING);
        if ((before & EXECUTORS_TURN) != 0) {
            Posix.await(memory.address(), before | (before == EXECUTORS_TURN ? SLEEPING : 0), nanos);
        }
    }

    /** Spares the other side the call that wakes this one. */
    void noteAwake() {
        var _ = (boolean) Control.INT.compareAndSet(memory, TURN, EXECUTORS_TURN | SLEEPING, EXECUTORS_TURN);
    }

    void wake() {
        Posix.wake(memory.address());
    }
}
