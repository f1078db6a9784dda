package dev.tenon.jitlink.link;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Writes, on two cores, those objects of a large part that need no slot, stub or error. They share nothing, and the rest
 * are written afterwards in order, so the result is the same as with one core.
 */
final class PlainObjects implements Runnable {
    private static final int WORTH_A_THREAD = 128;
    /** After this many objects that turned out not to be plain, and more than a quarter, trying is a waste. */
    private static final int PATIENCE = 16;

    private final PartLink link;
    private final LinkErrors errors;
    private final boolean[] written;
    private final AtomicInteger next = new AtomicInteger();
    private final CountDownLatch working = new CountDownLatch(2);

    private PlainObjects(PartLink link, LinkErrors errors) {
        this.link = link;
        this.errors = errors;
        written = new boolean[link.objects.size()];
    }

    /** Returns which objects are done. A program's objects are never plain, since they share their constants. */
    static boolean[] write(PartLink link, LinkErrors errors) {
        PlainObjects plain = new PlainObjects(link, errors);
        if (link.objects.size() >= WORTH_A_THREAD
                && !link.context.ownsProcess()
                && Runtime.getRuntime().availableProcessors() > 1) {
            Thread second = new Thread(null, plain, "tenon-relocate", 0, false);
            second.setDaemon(true);
            second.start();
            try {
                plain.run();
            } finally {
                plain.awaitBoth();
            }
        }
        return plain.written;
    }

    @Override
    public void run() {
        try {
            SectionWriter writer = new SectionWriter(link, errors);
            int tried = 0;
            int failed = 0;
            for (int i;
                    (failed < PATIENCE || 4 * failed < tried) && (i = next.getAndIncrement()) < written.length;
                    tried++) {
                written[i] = writer.writeIfPlain(link.objects.get(i));
                failed += written[i] ? 0 : 1;
            }
        } catch (RuntimeException | InternalError leftToTheOrderlyPass) {
            // That meets it again, and reports it.
        } finally {
            working.countDown();
        }
    }

    /** The other thread is within one object of its end, which is sooner than a parked thread wakes. */
    @SuppressWarnings("ThreadPriorityCheck")
    private void awaitBoth() {
        while (working.getCount() > 0) {
            Thread.yield();
        }
    }
}
