package dev.tenon.platform.elf.link;

import dev.tenon.core.Library;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.jitlink.PartMemory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the objects of one library that were linked together have in common, for as long as one of them is there. */
public final class LinkedPart implements Runnable {
    /** Stands in for the place of thread-locals in a trial. */
    static final TlsAddress TRIAL_TLS = new TlsAddress(1, 0, -8);

    final LinkContext context;
    final Library library;
    final PartMemory memory;
    /** What there is to do at start, in order. */
    final List<StartStep> steps = new ArrayList<>(0);

    /** Whether some code needs the thread-locals at a fixed offset from the thread pointer. */
    boolean needsFixedTls;

    @Nullable
    TlsBlock threadLocals;

    LinkedPart(LinkContext context, Library library, PartMemory memory) {
        this.context = context;
        this.library = library;
        this.memory = memory;
        memory.closeWithLastUnit(this);
    }

    TlsAddress tlsStart() {
        return threadLocals == null ? TRIAL_TLS : threadLocals.start();
    }

    boolean hasEarlySteps() {
        for (StartStep step : steps) {
            if (step.isEarly()) {
                return true;
            }
        }
        return false;
    }

    /** Takes, once and for all, the steps that come before the constructors of shared libraries. */
    void takeEarlySteps() {
        for (StartStep step : takeSteps()) {
            if (step.isEarly()) {
                step.takeEarly(context);
            } else {
                steps.add(step);
            }
        }
    }

    /** What to list among libraries for the names of the part's thread-locals to be found; null if it has none. */
    public @Nullable String threadLocalsPath() {
        return threadLocals == null ? null : threadLocals.path();
    }

    /** Hands the steps over to the one who takes them. */
    public List<StartStep> takeSteps() {
        List<StartStep> taken = List.copyOf(steps);
        steps.clear();
        return taken;
    }

    /** Gives the thread-locals back. */
    @Override
    public void run() {
        if (threadLocals != null) {
            threadLocals.close();
            threadLocals = null;
        }
    }
}
