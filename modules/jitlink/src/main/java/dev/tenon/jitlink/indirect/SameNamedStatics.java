package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.indirect.Outline.Definition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pairs two versions' statics whose names differ at most in their numbers: by the functions that use them, then by their
 * first values, then by where those functions use them.
 */
final class SameNamedStatics {
    private final NumberedCode code;
    /** From the new version to the old. */
    private final Map<Definition, Definition> partners;

    SameNamedStatics(NumberedCode code, Map<Definition, Definition> partners) {
        this.code = code;
        this.partners = partners;
    }

    /** Enters the partners of those that have one. False if it cannot be told which those are. */
    boolean pair(List<Definition> before, List<Definition> now) {
        List<Definition> olds = new ArrayList<>(before);
        List<Definition> news = new ArrayList<>(now);
        if (olds.size() == 1 && news.size() == 1) {
            return pairIf(isSame(olds.getFirst(), news.getFirst()), olds, news);
        }
        for (Definition old : before) {
            if (olds.contains(old) && !pairThoseUsedWith(old, olds, news)) {
                return false;
            }
        }
        if (olds.isEmpty() || news.isEmpty()) {
            return true;
        }
        // A lambda may have been edited, or a function renamed or inlined.
        boolean inPlace = olds.size() == 1
                && news.size() == 1
                && before.size() == now.size()
                && isSame(olds.getFirst(), news.getFirst());
        for (Definition variable : now) {
            Definition partner = partners.get(variable);
            inPlace &= partner == null || !isMangled(variable) || partner.name.equals(variable.name);
        }
        boolean oneFunction =
                isMangled(news.getFirst()) && !news.getFirst().numbered.isUnnamed();
        return pairIf(inPlace, olds, news)
                || ((oneFunction || (allUnused(olds) && allUnused(news))) && pairByValue(olds, news));
    }

    private boolean pairIf(boolean sure, List<Definition> olds, List<Definition> news) {
        if (sure) {
            partners.put(news.getFirst(), olds.getFirst());
        }
        return sure;
    }

    private static boolean allUnused(List<Definition> variables) {
        for (Definition variable : variables) {
            if (!variable.users.isEmpty()) {
                return false;
            }
        }
        return true;
    }

    /** gcc's names for C do not say which function a static is in. All others do, but for a lambda's number. */
    private static boolean isMangled(Definition variable) {
        return !variable.numbered.stem().equals(NumberedName.withoutSuffixNumber(variable.name))
                || variable.name.startsWith("_Z")
                || variable.numbered.stem().contains(".");
    }

    /** For one that is alone in both versions. */
    private boolean isSame(Definition old, Definition variable) {
        if (!old.mayBeRenumbered() || !variable.mayBeRenumbered() || old.users.isEmpty() || variable.users.isEmpty()) {
            return true;
        } else if (isMangled(variable) && (!variable.numbered.isUnnamed() || old.name.equals(variable.name))) {
            return !hasMovedAway(old, variable);
        }
        return !Collections.disjoint(usersOf(old, true), usersOf(variable, false)) || hasChangedHands(old, variable);
    }

    /** Whether the lambda that it was in is still there, under another number and without it. */
    private boolean hasMovedAway(Definition old, Definition variable) {
        for (Definition user : old.users) {
            Definition next = code.successorOf(user);
            if (next != null && !next.name.equals(user.name) && old.numbered.isUnnamed()) {
                return Collections.disjoint(usersOf(old, true), usersOf(variable, false));
            }
        }
        return false;
    }

    /** Whether its function has only been renamed, or is inlined in just one of the versions. */
    private static boolean hasChangedHands(Definition old, Definition variable) {
        for (Definition former : old.users) {
            for (Definition user : variable.users) {
                if (former.body().exact() == user.body().exact() || calls(former, user) || calls(user, former)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The two are of different versions: the callee's knows who calls it there. */
    private static boolean calls(Definition caller, Definition callee) {
        for (Definition user : callee.users) {
            if (functionOf(user.name).equals(functionOf(caller.name))) {
                return true;
            }
        }
        return false;
    }

    /** As in f.cold and f.part.0. */
    private static String functionOf(String name) {
        int clone = name.indexOf('.', 1);
        boolean rust = name.startsWith("_ZN") && name.endsWith("E"); // Its paths have dots.
        return clone < 0 || rust ? name : name.substring(0, clone);
    }

    /** By their names in the new version. */
    private Set<String> usersOf(Definition variable, boolean isOld) {
        Set<String> names = new HashSet<>();
        for (Definition user : variable.users) {
            Definition next = isOld ? successorOf(user) : user;
            if (next != null) {
                names.add(functionOf(next.name));
            }
        }
        return names;
    }

    private @Nullable Definition successorOf(Definition user) {
        return code.isNumbered(user) ? code.successorOf(user) : user;
    }

    /** Takes out of both lists all that share a function with this one, or with one that does, and pairs them. */
    private boolean pairThoseUsedWith(Definition first, List<Definition> allOlds, List<Definition> allNews) {
        Set<String> users = usersOf(first, true);
        List<Definition> olds = new ArrayList<>();
        List<Definition> news = new ArrayList<>();
        for (int size = -1; size != olds.size() + news.size(); ) {
            size = olds.size() + news.size();
            collect(allOlds, true, users, olds);
            collect(allNews, false, users, news);
        }
        if (news.isEmpty()) {
            return true;
        }
        allOlds.removeAll(olds);
        allNews.removeAll(news);
        return pairIf(olds.size() == 1 && news.size() == 1, olds, news) || pairWithinFunctions(olds, news);
    }

    private void collect(List<Definition> all, boolean areOld, Set<String> users, List<Definition> found) {
        for (Definition variable : all) {
            Set<String> own = found.contains(variable) ? Set.of() : usersOf(variable, areOld);
            if (!Collections.disjoint(own, users)) {
                users.addAll(own);
                found.add(variable);
            }
        }
    }

    private boolean pairWithinFunctions(List<Definition> olds, List<Definition> news) {
        Map<Definition, Definition> alike = withEqualValues(olds, news);
        if (alike.size() == Math.min(olds.size(), news.size())) {
            partners.putAll(alike);
            return true;
        }
        Map<Definition, Definition> placed = olds.size() == news.size() ? byPlaces(olds, news) : Map.of();
        if (placed.size() == news.size()) {
            partners.putAll(placed);
            return true;
        }
        return pairByUsers(olds, news) || pairByValue(olds, news);
    }

    /** When functions are inlined, one of them may use the statics of several. */
    private boolean pairByUsers(List<Definition> olds, List<Definition> news) {
        Map<Definition, Object> marks = new HashMap<>();
        for (Definition old : olds) {
            marks.put(old, usersOf(old, true));
        }
        for (Definition variable : news) {
            marks.put(variable, usersOf(variable, false));
        }
        Map<Definition, Definition> pairs = withEqualMarks(olds, news, marks);
        boolean all = pairs.size() == Math.min(olds.size(), news.size());
        partners.putAll(all ? pairs : Map.of());
        return all;
    }

    /** One may have another first value, if the rest have kept their values and their names. */
    private boolean pairByValue(List<Definition> olds, List<Definition> news) {
        Map<Definition, Definition> pairs = withEqualValues(olds, news);
        boolean inPlace = olds.size() == news.size() && pairs.size() == news.size() - 1;
        for (int i = 0; inPlace && i < news.size(); i++) {
            Definition partner = pairs.get(news.get(i));
            inPlace = partner == null || partner.name.equals(news.get(i).name);
        }
        for (int i = 0; inPlace && i < news.size(); i++) {
            for (Definition old : olds) {
                if (old.name.equals(news.get(i).name)) {
                    pairs.put(news.get(i), old);
                }
            }
        }
        boolean all = pairs.size() == Math.min(olds.size(), news.size());
        partners.putAll(all ? pairs : Map.of());
        return all;
    }

    private static Map<Definition, Definition> withEqualValues(List<Definition> olds, List<Definition> news) {
        Map<Definition, Object> marks = new HashMap<>();
        for (List<Definition> side : List.of(olds, news)) {
            for (Definition variable : side) {
                marks.put(variable, firstValueOf(variable));
            }
        }
        return withEqualMarks(olds, news, marks);
    }

    /** A thread-local of Mach-O points to its first value. */
    private static long firstValueOf(Definition variable) {
        for (Definition target :
                variable.body == null ? List.<Definition>of() : variable.body().targets()) {
            if (target.body != null && variable.name.equals(NumberedName.ownerOf(target.name))) {
                return target.body().unnumbered();
            }
        }
        return variable.body == null ? 0 : variable.body().unnumbered();
    }

    /** Those that share a mark with no other, on either side. */
    private static Map<Definition, Definition> withEqualMarks(
            List<Definition> olds, List<Definition> news, Map<Definition, Object> marks) {
        Map<Object, List<Definition>> byMark = new HashMap<>();
        for (List<Definition> side : List.of(olds, news)) {
            for (Definition variable : side) {
                byMark.putIfAbsent(marks.get(variable), new ArrayList<>(2));
                Objects.requireNonNull(byMark.get(marks.get(variable))).add(variable);
            }
        }
        Map<Definition, Definition> pairs = new HashMap<>();
        for (List<Definition> marked : byMark.values()) {
            if (marked.size() == 2 && olds.contains(marked.getFirst()) && news.contains(marked.getLast())) {
                pairs.put(marked.getLast(), marked.getFirst());
            }
        }
        return pairs;
    }

    /** Empty if two functions disagree. */
    private Map<Definition, Definition> byPlaces(List<Definition> olds, List<Definition> news) {
        Map<String, Definition> users = new HashMap<>();
        for (Definition variable : news) {
            for (Definition user : variable.users) {
                users.put(NumberedName.withoutSuffixNumber(user.name), user);
            }
        }
        Set<Definition> formers = new HashSet<>();
        for (Definition old : olds) {
            formers.addAll(old.users);
        }
        Map<Definition, Definition> pairs = new HashMap<>();
        for (Definition former : formers) {
            Definition next = successorOf(former);
            Definition user = next == null ? null : users.get(NumberedName.withoutSuffixNumber(next.name));
            if (user == null || user.body == null || former.body == null) {
                continue;
            }
            Uses was = new Uses(former.body(), olds);
            Uses is = new Uses(user.body(), news);
            for (int i = 0; was.correspondTo(is) && i < is.variables.size(); i++) {
                Definition other = pairs.put(is.variables.get(i), was.variables.get(i));
                if (other != null && other != was.variables.get(i)) {
                    return Map.of();
                }
            }
        }
        return new HashSet<>(pairs.values()).size() == pairs.size() ? pairs : Map.of();
    }
}
