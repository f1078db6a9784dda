package dev.tenon.jitlink.layout;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.List;

/** Finds the input behind a request for more memory than there is, which the host cannot name. */
final class Oversize {
    private static final long WORTH_BLAMING = 64 << 20;

    private Oversize() {}

    /** The same failure at the largest piece, if that is large enough to be its cause. */
    static LinkException blame(LinkException failure, List<PlacedObject> objects) {
        Problem.Place place = Origin.NONE.place();
        long largest = WORTH_BLAMING;
        for (PlacedObject placed : objects) {
            long all = Math.max(placed.object.zeroBytes(), placed.farSize);
            for (int section = 1; section < placed.segments.length; section++) {
                long size =
                        placed.isLive(section) ? placed.sections.size(section) + placed.sections.alignment(section) : 0;
                if (size > largest) {
                    largest = size;
                    place = placed.place(section, 0);
                }
            }
            // Common symbols have no section.
            if (all > largest) {
                largest = all;
                place = placed.unit.origin().place();
            }
        }
        List<Problem> problems = new ArrayList<>();
        for (Problem problem : failure.problems()) {
            problems.add(new Problem(problem.kind(), place, problem.symbol(), problem.message(), problem.notes()));
        }
        return place.file().isEmpty() ? failure : new LinkException(problems, failure.getCause());
    }
}
