package dev.tenon.jitlink.relocate;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers a pass's errors, so that all are reported at once: an undefined name once, with a few of its uses. */
public final class LinkErrors {
    private static final int MAX_USES = 3;
    private static final int MAX_PROBLEMS = 1000;

    private final Batch batch;
    private final List<Problem> problems = new ArrayList<>(0);
    private final Map<String, Uses> undefined = new LinkedHashMap<>(0);
    private long unlisted;

    private static final class Uses {
        final BatchUnit unit;
        final int entry;
        final List<Problem.Place> places = new ArrayList<>();
        int count;

        Uses(BatchUnit unit, int entry) {
            this.unit = unit;
            this.entry = entry;
        }
    }

    public LinkErrors(Batch batch) {
        this.batch = batch;
    }

    /** Whether some name of the batch has no definition, though it may be that no relocation uses it. */
    public boolean hasUndefinedNames() {
        return batch.hasUndefined();
    }

    public void add(Problem.Kind kind, Problem.Place place, String symbol, String message, String... notes) {
        if (problems.size() < MAX_PROBLEMS) {
            problems.add(new Problem(kind, place, symbol, message, List.of(notes)));
        } else {
            unlisted++;
        }
    }

    public void undefined(BatchUnit unit, int entry, Problem.Place place) {
        Uses uses = undefined.computeIfAbsent(unit.nameOf(entry), _ -> new Uses(unit, entry));
        if (uses.count++ < MAX_USES) {
            uses.places.add(place);
        }
    }

    public void throwIfAny() {
        if (problems.isEmpty() && undefined.isEmpty()) {
            return;
        }
        List<Problem> all = new ArrayList<>();
        for (Uses uses : undefined.values()) {
            all.add(batch.undefined(uses.unit, uses.entry, uses.places, uses.count));
        }
        all.addAll(problems);
        if (unlisted > 0) {
            String message = "and " + unlisted + " more problems with relocations";
            all.add(Origin.NONE.problem(problems.getLast().kind(), "", message));
        }
        throw new LinkException(all, null);
    }
}
