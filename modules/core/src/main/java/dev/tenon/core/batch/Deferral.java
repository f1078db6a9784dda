package dev.tenon.core.batch;

import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Decides, for one link, which units are left out until they are called. Needs the link lock. */
public interface Deferral {
    /** Leaves nothing out. */
    Deferral NONE = new Deferral() {};

    /** Makes the deferral of each link, once a session has anything to defer. */
    interface Source {
        /** Deferring is not allowed for a link that must include everything. */
        Deferral forLink(boolean allowed);
    }

    /** Whether a unit is left out of a batch that does not need one of its variables. */
    default boolean defers(LinkUnit unit) {
        return false;
    }

    /** The unit that takes the place of a deferred one for a reference to this function. */
    default LinkUnit standInFor(LinkUnit deferred, int entry) {
        return deferred;
    }

    /** The units that earlier links left out of a library, and that this one must include. */
    default List<LinkUnit> overdueIn(Namespace library) {
        return List.of();
    }

    /** The libraries that the batch must touch, whether or not it refers to them. */
    default Collection<Namespace> librariesToTouch() {
        return List.of();
    }

    /** Looks at a complete batch, and says whether that has changed its mind, so that the batch must be sought again. */
    default boolean reconsider(Map<Namespace, List<LinkUnit>> batch) {
        return false;
    }

    /** The batch has been linked. */
    default void commit() {}
}
