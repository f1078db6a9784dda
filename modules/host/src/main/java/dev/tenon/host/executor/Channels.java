package dev.tenon.host.executor;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives each Java thread a channel, and with it a thread in the executor that keeps its thread-locals. A virtual thread
 * borrows its carrier's, as it would in process.
 */
final class Channels {
    private final Control control;
    private final Exchange exchange;
    private final Exchange.Patience patience;

    /** To the executor's first thread. That of a program is to run it, and takes every call until then. */
    private final Channel first;

    private final boolean isProgram;

    /** To the thread that only starts others: the first, unless that is a program's. Guarded by this. */
    private @Nullable Channel starter;

    private boolean isGreeted;
    private volatile boolean isFirstKept;

    /** Not a ThreadLocal, whose values would keep Tenon's class loader for as long as the threads live. */
    private final Map<Thread, Channel> byThread = new ConcurrentHashMap<>();

    /** Those that no virtual thread is using, by the system's thread that carried their last. */
    private final Map<Long, Deque<Channel>> byCarrier = new ConcurrentHashMap<>();

    /** Those whose Java threads have ended. */
    private final Queue<Channel> retired = new ConcurrentLinkedQueue<>();

    private int next = 1;

    Channels(Control control, Exchange exchange, Exchange.Patience patience, boolean isProgram) {
        this.isProgram = isProgram;
        this.control = control;
        this.exchange = exchange;
        this.patience = patience;
        first = new Channel(control, 0);
        starter = isProgram ? null : first;
    }

    /** Runs an action with the calling thread's channel. */
    <T> T use(Function<Channel, T> action) {
        Thread thread = Thread.currentThread();
        Channel known = byThread.get(thread);
        if (known != null) {
            return action.apply(known);
        } else if (isProgram && !isFirstKept) {
            return borrowFirst(action);
        } else if (!thread.isVirtual()) {
            Channel own = open();
            byThread.put(thread, own);
            control.ring();
            return action.apply(own);
        }
        Deque<Channel> idle = byCarrier.computeIfAbsent(Posix.call("pthread_self"), _ -> new ConcurrentLinkedDeque<>());
        Channel borrowed = idle.pollFirst();
        borrowed = borrowed == null ? openUnlessIdle(idle) : borrowed;
        try {
            byThread.put(thread, borrowed);
            return action.apply(borrowed);
        } finally {
            byThread.remove(thread);
            idle.addFirst(borrowed);
        }
    }

    private synchronized <T> T borrowFirst(Function<Channel, T> action) {
        if (isFirstKept) {
            return use(action);
        }
        awaitStart();
        try {
            byThread.put(Thread.currentThread(), first);
            return action.apply(first);
        } finally {
            byThread.remove(Thread.currentThread());
        }
    }

    /**
     * Gives a program's first thread to the caller alone.
     *
     * @param startStarter the executor's function that starts a thread for other callers' sake; or 0, if there are none
     */
    synchronized void keepFirst(long startStarter) {
        awaitStart();
        if (startStarter != 0 && starter == null) {
            Channel spare = new Channel(control, next++);
            start(spare, first, startStarter);
            starter = spare;
        }
        byThread.put(Thread.currentThread(), first);
        isFirstKept = true;
    }

    synchronized void releaseFirst() {
        byThread.remove(Thread.currentThread());
        isFirstKept = false;
    }

    /** Many virtual threads may have waited here for one that has since returned its channel. */
    private synchronized Channel openUnlessIdle(Deque<Channel> idle) {
        Channel returned = idle.pollFirst();
        return returned != null ? returned : open();
    }

    private synchronized Channel open() {
        Channel through = starter;
        if (through == null) {
            throw Origin.NONE.error(
                    Problem.Kind.UNSUPPORTED, "only its own threads can call into a program that is running");
        }
        awaitStart();
        retireEnded();
        Channel channel = retired.peek();
        if (channel != null && channel.state() == Channel.FREE) {
            retired.remove();
        } else if (next < Control.FIRST_UPCALL_CHANNEL) {
            channel = new Channel(control, next++);
        } else {
            throw Origin.NONE.error(
                    Problem.Kind.HOST_FAILURE, "an isolated session serves at most " + (next - 1) + " threads at once");
        }
        start(channel, through, control.addressOf(Control.Service.START_THREAD));
        return channel;
    }

    private void start(Channel channel, Channel through, long function) {
        channel.reset();
        exchange.call(through, Channel.CALL, new long[] {function, channel.index}, 1, 0, patience);
        if (through.word(0) != 0) {
            channel.setState(Channel.FREE);
            retired.add(channel);
            throw Posix.failure("start a thread in the executor", through.word(0));
        }
    }

    private void awaitStart() {
        if (!isGreeted) {
            exchange.call(first, Channel.GREETING, new long[1], 0, 0, patience);
            isGreeted = true;
        }
    }

    /** Asks the executor to exit, and does not wait. */
    void requestFinish() {
        first.post(Channel.QUIT, new long[1], 0, 0);
    }

    /** Lets the executor's threads end whose Java threads have. */
    void retireEnded() {
        for (Map.Entry<Thread, Channel> entry : List.copyOf(byThread.entrySet())) {
            if (!entry.getKey().isAlive() && byThread.remove(entry.getKey(), entry.getValue())) {
                entry.getValue().post(Channel.QUIT, new long[1], 0, 0);
                retired.add(entry.getValue());
            }
        }
    }

    /** Starts a Java thread for each of the executor's own that has begun to make upcalls. */
    void serveNewThreads() {
        for (int i = 0; i < control.upcallChannels(); i++) {
            Channel channel = new Channel(control, Control.FIRST_UPCALL_CHANNEL + i);
            if (channel.state() == Channel.UNSERVED) {
                channel.setState(Channel.SERVED);
                try {
                    Thread.ofPlatform().name("tenon-upcalls").daemon().start(() -> serve(channel));
                } catch (OutOfMemoryError noThread) {
                    channel.setState(Channel.UNSERVED); // The steward's next round tries again.
                    throw noThread;
                }
            }
        }
    }

    private void serve(Channel channel) {
        byThread.put(Thread.currentThread(), channel);
        try {
            exchange.serveThread(channel);
        } finally {
            byThread.remove(Thread.currentThread());
        }
    }

    boolean anyIsBusy() {
        for (Channel channel : byThread.values()) {
            if (!channel.isOwnTurn()) {
                return true;
            }
        }
        return false;
    }

    /** The executor has ended. */
    void wakeAll() {
        first.wake();
        for (Channel channel : byThread.values()) {
            channel.wake();
        }
    }
}
