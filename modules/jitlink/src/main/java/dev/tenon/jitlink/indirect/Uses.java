package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.indirect.Outline.Body;
import dev.tenon.jitlink.indirect.Outline.Definition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A function, cut at each reference to one of several statics that have one name. */
final class Uses {
    /** Whom each reference is to. */
    final List<Definition> variables = new ArrayList<>();

    /** The code before, between and after the references. */
    private final List<int[]> stretches = new ArrayList<>();

    Uses(Body function, List<Definition> namesakes) {
        int start = 0;
        for (int i = 0; i < function.targets().size(); i++) {
            int place = function.places().get(i);
            if (namesakes.contains(function.targets().get(i))) {
                variables.add(function.targets().get(i));
                stretches.add(Arrays.copyOfRange(function.words(), Math.min(start, place), place));
                start = place + 1;
            }
        }
        stretches.add(Arrays.copyOfRange(function.words(), start, function.words().length));
    }

    /**
     * Whether each reference does what the other version's at its place does. Blocks that change places change two
     * stretches' lengths, or take a constant, a literal or a callee from one place to another. An edit at one place does
     * neither.
     */
    boolean correspondTo(Uses other) {
        if (variables.size() != other.variables.size()) {
            return false;
        }
        int resized = 0;
        Set<Integer> gone = new HashSet<>();
        Set<Integer> come = new HashSet<>();
        for (int i = 0; i < stretches.size(); i++) {
            int[] was = stretches.get(i);
            int[] is = other.stretches.get(i);
            resized += was.length == is.length ? 0 : 1;
            for (int at = 0; was.length == is.length && at < was.length; at++) {
                if (was[at] != is[at]) {
                    gone.add(was[at]);
                    come.add(is[at]);
                }
            }
        }
        return resized <= 1 && !gone.removeAll(come);
    }
}
