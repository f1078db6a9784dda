package dev.tenon.core.symbols;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Succession;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stubs that hold the names of a unit's functions. The unit is then their <em>body</em>. The stubs are units themselves,
 * so every rule for linked units applies to them, whatever becomes of the body. All methods need the link lock.
 */
public interface Indirection {
    List<LinkUnit> stubUnits();

    /** The bodies that a call of one of the stubs may reach, now or once the replacement under way is done. */
    List<LinkUnit> bodies();

    /** A Java method has been bound to one of the stubs, and calls whatever body comes to lie behind it. */
    default void noteBound(Prototype prototype, Prototype.Conversions conversions) {}

    /** The stub that holds a name, if there is one. */
    Batch.@Nullable Definition stubOf(int id);

    /** The body that must be linked whenever one of the stub units is, if any. */
    @Nullable
    LinkUnit neededBody();

    /** The body that a call of one of the stubs would first have to link or start, if any. */
    default @Nullable LinkUnit deferredBody() {
        return null;
    }

    /** Links and starts that body if it can be, for callers that will come too late to. No lock may be held. */
    default void linkDeferredBody() {}

    /** The body that this one is about to succeed, and whose names it takes with no contest; or null. */
    default @Nullable LinkUnit predecessorOf(LinkUnit body) {
        return null;
    }

    /**
     * A body is being declared. Returns the entries whose names meant something else in its predecessor, and that it so
     * takes from whoever has them. Code that is linked keeps what it has.
     */
    default BitSet renumberedIn(LinkUnit body) {
        return new BitSet(0);
    }

    /** The body that the stubs lead to now, which may be another than this. */
    default LinkUnit current(LinkUnit body) {
        return body;
    }

    /** What the linker must know to carry a predecessor's variables over; null if bodies have no successors. */
    default @Nullable Succession successionOf(LinkUnit body) {
        return null;
    }

    /** Whether a body may close while its input stays. Needs no lock. */
    default boolean bodiesCloseApart() {
        return false;
    }

    /** The body in whose memory one of a linked body's definitions lies, which may be a predecessor. Needs no lock. */
    default LinkUnit holderOf(LinkUnit body, int entry) {
        return body;
    }

    /** A later unit is about to hide one of the body's names. */
    default void beforeHiding(LinkUnit body, LinkUnit newcomer) {}

    /** A batch has reached the body. Adds its problems; or returns what to wait for, if it cannot be linked just now. */
    default @Nullable Runnable beforeLinking(LinkUnit body, List<Problem> problems) {
        return null;
    }

    /** A stub unit has been linked, and no other thread can know that yet. May be repeated. */
    default void stubsLinked(LinkUnit stubs) {}

    /** The same for a body, after the stub units of its batch. */
    void bodyLinked(LinkUnit body);

    /** A lookup is returning the address of one of the stubs. Needs the session's Progress instead. */
    void noteLookedUp(LinkUnit stubs, int entry);

    /** Code that no longer counts as a user of this name may still call its stub. */
    default void keepCallable(int id) {}

    /** A stub unit that was never linked is leaving, and has not been withdrawn yet. */
    void dissolve(LinkUnit stubs);

    /** A body or a stub unit has closed. May be repeated. */
    default void closed(LinkUnit unit) {}
}
