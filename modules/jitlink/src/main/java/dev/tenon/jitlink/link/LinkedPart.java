package dev.tenon.jitlink.link;

import dev.tenon.core.Library;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.jitlink.memory.PartMemory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the objects of one library that were linked together have in common, for as long as one of them is there. */
public final class LinkedPart implements Runnable {
    /** Stands in for the place of thread-locals in a trial. */
    public static final TlsAddress TRIAL_TLS = new TlsAddress(1, 0, -8);

    final LinkContext context;
    final Library library;
    final PartMemory memory;
    /** What there is to do at start, in order. */
    public final List<StartStep> steps = new ArrayList<>(0);

    /** Whether some code needs the thread-locals at a fixed offset from the thread pointer. */
    public boolean needsFixedTls;

    public @Nullable TlsBlock threadLocals;

    LinkedPart(LinkContext context, Library library, PartMemory memory) {
        this.context = context;
        this.library = library;
        this.memory = memory;
        memory.closeWithLastUnit(this);
    }

    public TlsAddress tlsStart() {
        return threadLocals == null ? TRIAL_TLS : threadLocals.start();
    }

    public boolean hasEarlySteps() {
        for (StartStep step : steps) {
            if (step.isEarly()) {
                return true;
            }
        }
        return false;
    }

    /** Takes, once and for all, the steps that come before the constructors of shared libraries. */
    public void takeEarlySteps() {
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

    /** Adds steps that come before every constructor, and after what the code needs to be callable. */
    public void addFirstSteps(List<StartStep> first) {
        int at = 0;
        while (at < steps.size() && steps.get(at).action().compareTo(StartStep.Action.PREINIT) < 0) {
            at++;
        }
        steps.addAll(at, first);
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
