package dev.tenon.core.symbols;

import dev.tenon.core.link.BatchUnit;
import java.util.List;

/**
 * A close that can no longer be refused. Its units keep their names while their destructors run, since those may need
 * more code linked. Any other link that reaches one of them waits for the close to end.
 */
public interface CloseUnderWay extends Runnable {
    /** Returns when the close has ended, or at once on the thread that is doing it. No lock may be held. */
    @Override
    void run();

    boolean isOnThisThread();

    /** Whether its destructors may be waiting for a call of one of these units. Needs the link lock. */
    boolean mayCall(List<? extends BatchUnit> callees);
}
