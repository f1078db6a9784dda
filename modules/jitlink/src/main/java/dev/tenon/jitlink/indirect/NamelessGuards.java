package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.indirect.Outline.Definition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Pairs the guards that Microsoft's ABI numbers through a function, by the statics that are used while each is held. */
final class NamelessGuards {
    private NamelessGuards() {}

    /** Adds to the partners of the statics those of their guards. False if it cannot be told which those are. */
    static boolean pair(List<Definition> before, List<Definition> now, Map<Definition, Definition> partners) {
        List<Definition> olds = new ArrayList<>(before);
        List<Definition> doubtful = new ArrayList<>();
        for (Definition guard : now) {
            List<Definition> formers = new ArrayList<>();
            for (Definition variable : guardedBy(guard)) {
                formers.add(partners.get(variable));
            }
            List<Definition> alike = new ArrayList<>();
            for (Definition old : olds) {
                if (List.copyOf(guardedBy(old)).equals(formers)) {
                    alike.add(old);
                }
            }
            if (alike.size() == 1) {
                partners.put(guard, alike.getFirst());
                olds.remove(alike.getFirst());
            } else if (formers.isEmpty() || Collections.frequency(formers, null) < formers.size()) {
                doubtful.add(guard);
            }
        }
        if (olds.size() == 1 && doubtful.size() == 1 && isOwn(doubtful.getFirst()) && before.size() == now.size()) {
            partners.put(doubtful.getFirst(), olds.getFirst());
            return partners.keySet().containsAll(guardedBy(doubtful.getFirst()));
        }
        return olds.isEmpty() || doubtful.isEmpty();
    }

    /** A thread-safe guard is one static's. Any other has a bit for each. */
    private static boolean isOwn(Definition guard) {
        return guard.name.startsWith("?$TSS");
    }

    /** In the function that uses it most: those between its last check and its release, or all after its first check. */
    private static Set<Definition> guardedBy(Definition guard) {
        List<Definition> targets = List.of();
        for (Definition user : guard.users) {
            List<Definition> own = user.body == null ? List.of() : user.body().targets();
            targets = Collections.frequency(own, guard) > Collections.frequency(targets, guard) ? own : targets;
        }
        int end = isOwn(guard) ? Math.max(0, targets.lastIndexOf(guard)) : targets.size();
        int start = isOwn(guard) ? targets.subList(0, end).lastIndexOf(guard) : targets.indexOf(guard);
        Set<Definition> statics = new LinkedHashSet<>();
        for (Definition target : targets.subList(start + 1, end)) {
            if (target.isVariable && target.numbered.isLocal() && !NumberedName.isNamelessGuard(target.name)) {
                statics.add(target);
            }
        }
        return statics;
    }
}
