package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.indirect.Variables.Found;
import dev.tenon.jitlink.indirect.Version.Variable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pairs two versions' statics of one name. gcc does not say which function each belongs to, but the code does. */
final class SameNamedStatics {
    private SameNamedStatics() {}

    /** For each of the new ones, the old one, or null if it has been added. Null if that cannot be told. */
    static @Nullable List<@Nullable Variable> pair(List<Variable> before, List<Found> now) {
        if (before.size() == now.size() && (now.size() == 1 || haveSameUsers(before, now))) {
            return new ArrayList<>(before);
        }
        List<@Nullable Variable> partners = new ArrayList<>();
        boolean[] taken = new boolean[before.size()];
        int pairs = 0;
        for (Found variable : now) {
            Variable partner = null;
            for (int i = 0; i < taken.length; i++) {
                if (!Collections.disjoint(before.get(i).users(), variable.users())) {
                    if (partner != null || taken[i]) {
                        return null;
                    }
                    partner = before.get(i);
                    taken[i] = true;
                    pairs++;
                }
            }
            partners.add(partner);
        }
        // With some left over on both sides, a function may have been renamed or inlined.
        return pairs == Math.min(before.size(), now.size()) ? partners : null;
    }

    /** Whether there are variables to choose among, and no code is seen to use one of them. */
    static boolean lackUsers(List<Variable> before, List<Found> now) {
        boolean lacking = false;
        for (Variable variable : before) {
            lacking |= before.size() > 1 && variable.users().isEmpty();
        }
        for (Found variable : now) {
            lacking |= now.size() > 1 && variable.users().isEmpty();
        }
        return lacking && !before.isEmpty() && !now.getFirst().isConstant();
    }

    private static boolean haveSameUsers(List<Variable> before, List<Found> now) {
        for (int i = 0; i < now.size(); i++) {
            if (!before.get(i).users().equals(now.get(i).users())) {
                return false;
            }
        }
        return true;
    }
}
