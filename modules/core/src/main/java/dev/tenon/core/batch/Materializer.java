package dev.tenon.core.batch;

import dev.tenon.core.symbols.LinkUnit;
import java.util.List;

/** Turns units that are not objects yet into objects. Its methods need the link lock; the work that they return does not. */
public interface Materializer {
    /** Gives an unlinked unit its source back if the object that was made of it is out of date. Says whether it did. */
    boolean refresh(LinkUnit unit, Transaction link);

    /**
     * Returns the work that these units need before they can be linked. If they are the last and it returns none, it has
     * put their objects in place, and the batch is sought again.
     *
     * @param last whether the batch is sound and waits for nothing else
     * @param cancellable whether an interrupt of this thread may cancel the work
     */
    List<Runnable> plan(List<LinkUnit> units, boolean last, boolean cancellable, Transaction link);
}
