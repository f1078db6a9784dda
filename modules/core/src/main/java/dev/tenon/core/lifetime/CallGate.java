package dev.tenon.core.lifetime;

import dev.tenon.core.support.Pinning;
import dev.tenon.core.symbols.LinkUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bound calls that are under way in one {@link Scope}. It does for them what a shared arena does for
 * segments, but shuts without stopping every thread of the JVM, and opens again if the close is refused.
 */
public final class CallGate {
    /** A bit beside the count. */
    private static final int SHUT = Integer.MIN_VALUE;

    private final AtomicInteger calls = new AtomicInteger();
    private final String name;
    private final boolean closesApart;

    /** Null once it has closed, so that what is bound keeps nothing of the session alive. */
    private volatile @Nullable LinkUnit owner;

    /** One that is never shut. */
    CallGate() {
        closesApart = false;
        name = "";
    }

    CallGate(LinkUnit owner, boolean closesApart) {
        this.closesApart = closesApart;
        this.owner = owner;
        name = owner.input.name();
    }

    /** Keeps the code from closing until {@link #leave}. */
    public void enter() {
        if (calls.getAndIncrement() < 0) {
            calls.getAndDecrement();
            if (Pinning.isNeeded()) {
                Pinning.run(this::enterIfStillOpen);
            } else {
                enterIfStillOpen();
            }
        }
    }

    public void leave() {
        calls.getAndDecrement();
    }

    /** Whoever shut the gate holds the Progress until the close has been refused or is certain. */
    private void enterIfStillOpen() {
        LinkUnit unit = owner;
        if (unit != null) {
            synchronized (unit.library.session.progress) {
                if (closesApart ? unit.isOpen() : unit.input.isOpen()) {
                    LibraryLife.of(unit.library).checkUsable();
                    calls.updateAndGet(count -> (count & ~SHUT) + 1);
                    return;
                }
            }
        }
        throw new IllegalStateException(name + " is closed");
    }

    /** Fails if a call is under way. Needs the session's Progress. */
    boolean tryShut() {
        return calls.get() < 0 || calls.compareAndSet(0, SHUT);
    }

    void forget() {
        owner = null;
    }
}
