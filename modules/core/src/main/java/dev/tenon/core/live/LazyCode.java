package dev.tenon.core.live;

import dev.tenon.core.batch.Deferral;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.batch.Request;
import dev.tenon.core.lifetime.LibraryLife;
import dev.tenon.core.lifetime.StartGroup;
import dev.tenon.core.spi.LazyFailureHandler;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session's lazy inputs. It exists once the first of them is added. */
public final class LazyCode implements Deferral.Source {
    private final Linkings linkings;
    private final LazyCalls calls;

    /** No lock may be held. */
    public LazyCode(SessionCore session, Linkings linkings, @Nullable LazyFailureHandler onFailure) {
        this.linkings = linkings;
        calls = new LazyCalls(session, linkings, onFailure);
    }

    @Override
    public Deferral forLink(boolean allowed) {
        return new Laziness(allowed);
    }

    /** Makes the units of one input lazy. */
    public AddedInput.Observer newObserver() {
        return new AddedInput.Observer() {
            private boolean reviewed;

            @Override
            public void afterDeclaring(LinkUnit unit) {
                if (!reviewed) {
                    Laziness.review(unit.library);
                    reviewed = true;
                }
                if (LazyBody.isPossible(unit)) {
                    unit.setIndirection(new LazyBody(unit, calls));
                }
            }

            @Override
            public boolean isInherited() {
                return true;
            }
        };
    }

    /** Links and starts all that is lazy and that a library's code can call, for a caller that Java cannot be entered under. */
    public void endAround(Namespace library) {
        Laziness laziness = new Laziness(true);
        List<StartGroup> unbound = new ArrayList<>();
        library.lockToChange();
        try {
            laziness.endAround(library);
        } finally {
            library.lock.unlock();
        }
        linkings.linkAndStart(library, Request.forNames(Request.Goal.INITIALIZED, List.of()), laziness);
        // A body that was linked earlier keeps its stubs unbound until it has started.
        for (Namespace ended : laziness.librariesToTouch()) {
            unbound.addAll(LibraryLife.of(ended).unsettledGroups());
        }
        unbound.removeIf(group -> !group.isAwaitedByStubs());
        linkings.starter.start(unbound);
    }
}
