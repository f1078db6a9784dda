package dev.tenon.jitlink.layout;

import dev.tenon.core.Library;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.jitlink.memory.PartMemory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the objects of one library that were linked together have in common, for as long as one of them is there. */
public final class LinkedPart implements Runnable {
    /** A placeholder for the place of thread-locals, in a trial link or before they have one. */
    public static final TlsAddress TRIAL_TLS = new TlsAddress(1, 0, -8);

    final LinkContext context;
    final Library library;
    public final PartMemory memory;
    /** What there is to do at start, in order. */
    public final List<StartStep> steps = new ArrayList<>(0);

    /** How far starting has come: the next step, and in a step over an array the offset of the next element. */
    public int nextStep;

    public long nextElement;

    /** Set from the moment that a constructor has thrown, since making the error for that may fail. */
    public boolean constructorThrew;

    /** Whether some code needs the thread-locals at a fixed offset from the thread pointer. */
    public boolean needsFixedTls;

    public @Nullable TlsBlock threadLocals;

    /** The unload cleanup that keeps all memory while a thread is in the part's code. */
    public long threadCheck = UnloadCleanups.NONE;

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

    /** Called when the last unit has gone. */
    @Override
    public void run() {
        UnloadCleanups.cancel(threadCheck);
        closeThreadLocals();
    }

    void closeThreadLocals() {
        TlsBlock block = threadLocals;
        threadLocals = null;
        if (block != null) {
            block.close();
        }
    }
}
