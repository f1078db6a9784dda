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

/**
 * Gives each Java thread a channel, and with it a thread in the executor that keeps its thread-locals. A virtual thread
 * borrows its carrier's, as it would in process.
 */
final class Channels {
    private final Control control;
    private final Exchange exchange;
    private final Exchange.Patience patience;

    /** To the executor's first thread, which only starts others. Guarded by this. */
    private final Channel first;

    /** Not a ThreadLocal, whose values would keep Tenon's class loader for as long as the threads live. */
    private final Map<Thread, Channel> byThread = new ConcurrentHashMap<>();

    /** Those that no virtual thread is using, by the system's thread that carried their last. */
    private final Map<Long, Deque<Channel>> byCarrier = new ConcurrentHashMap<>();

    /** Those whose Java threads have ended. */
    private final Queue<Channel> retired = new ConcurrentLinkedQueue<>();

    private int next = 1;

    Channels(Control control, Exchange exchange, Exchange.Patience patience) {
        this.control = control;
        this.exchange = exchange;
        this.patience = patience;
        first = new Channel(control, 0);
    }

    /** Runs an action with the calling thread's channel. */
    <T> T use(Function<Channel, T> action) {
        Thread thread = Thread.currentThread();
        Channel known = byThread.get(thread);
        if (known != null) {
            return action.apply(known);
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

    /** Many virtual threads may have waited here for one that has since returned its channel. */
    private synchronized Channel openUnlessIdle(Deque<Channel> idle) {
        Channel returned = idle.pollFirst();
        return returned != null ? returned : open();
    }

    private synchronized Channel open() {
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
        channel.reset();
        long[] words = {control.addressOf(Control.Service.START_THREAD), channel.index};
        exchange.call(first, Channel.CALL, words, 1, 0, patience);
        if (first.word(0) != 0) {
            channel.setState(Channel.FREE);
            retired.add(channel);
            throw Posix.failure("start a thread in the executor", first.word(0));
        }
        return channel;
    }

    private void awaitStart() {
        if (next == 1) {
            exchange.call(first, Channel.GREETING, new long[1], 0, 0, patience);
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
