package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.indirect.Outline.Definition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pairs two versions' lambdas and local types, with all that is instantiated over them. One is the same as an old one if it
 * alone has that one's code. Otherwise it is an edit of the one with its number if the code that makes it has not changed,
 * for then its captures have not either. Any other is taken for a new one, which is never wrong.
 */
final class NumberedCode {
    /** How far a group's hash follows the other groups that it refers to. */
    private static final int DEPTH = 3;

    private final Outline before;
    private final Outline now;
    private final Side old;
    private final Side fresh;
    /** From the old version to the new. */
    private final Map<Definition, Definition> successors = new HashMap<>();

    private final Set<Definition> taken = new HashSet<>();

    /** All that bear one type's number and work together, so that they must all be of one version's layout. */
    private static final class Group {
        final List<Definition> members = new ArrayList<>();
        long hash;
        boolean isPaired;
    }

    private static final class Side {
        final Map<Definition, Group> groupOf = new LinkedHashMap<>();
        final Map<String, Definition> byName = new HashMap<>();
        final Map<Long, List<Group>> byHash = new LinkedHashMap<>();
        final Set<Group> groups = new LinkedHashSet<>();
    }

    NumberedCode(Outline before, Outline now) {
        this.before = before;
        this.now = now;
        old = sideOf(before);
        fresh = sideOf(now);
        for (Map.Entry<Long, List<Group>> equals : old.byHash.entrySet()) {
            List<Group> twins = fresh.byHash.getOrDefault(equals.getKey(), List.of());
            if (equals.getValue().size() == 1 && twins.size() == 1) {
                pairByStem(equals.getValue().getFirst(), twins.getFirst());
            }
        }
        // A lambda within a lambda has to wait for the outer one.
        for (boolean more = true; more; ) {
            more = false;
            for (Group group : old.groups) {
                if (!group.isPaired && isMadeAsBefore(group)) {
                    pairByName(group);
                    more = true;
                }
            }
        }
    }

    /** Whether a definition of either version needs pairing. A local class that has no namesake goes by its name. */
    boolean isNumbered(Definition definition) {
        return old.groupOf.containsKey(definition) || fresh.groupOf.containsKey(definition);
    }

    Set<Definition> oldOnes() {
        return old.groupOf.keySet();
    }

    Set<Definition> newOnes() {
        return fresh.groupOf.keySet();
    }

    @Nullable
    Definition successorOf(Definition definition) {
        return successors.get(definition);
    }

    private static int namesakesIn(Outline outline, Definition definition) {
        return outline.code.getOrDefault(definition.numbered.stem(), List.of()).size();
    }

    private Side sideOf(Outline outline) {
        Side side = new Side();
        for (List<Definition> namesakes : outline.code.values()) {
            Definition first = namesakes.getFirst();
            if (first.numbered.isUnnamed() || namesakesIn(before, first) > 1 || namesakesIn(now, first) > 1) {
                for (Definition definition : namesakes) {
                    Group group = new Group();
                    group.members.add(definition);
                    side.groupOf.put(definition, group);
                    side.byName.put(definition.name, definition);
                }
            }
        }
        Map<Definition, Map<String, Definition>> firstUsedBy = new HashMap<>();
        for (Definition definition : side.groupOf.keySet()) {
            join(side, definition, definition.alias);
            for (Definition user : definition.users) {
                String numbers = definition.numbered.numbers();
                join(side, definition, user.numbered.numbers().equals(numbers) ? user : null);
                firstUsedBy.putIfAbsent(user, new HashMap<>());
                join(
                        side,
                        definition,
                        Objects.requireNonNull(firstUsedBy.get(user)).putIfAbsent(numbers, definition));
            }
        }
        side.groups.addAll(side.groupOf.values());
        hash(side);
        return side;
    }

    private static void join(Side side, Definition one, @Nullable Definition other) {
        Group a = side.groupOf.get(one);
        Group b = side.groupOf.get(other);
        if (a != null && b != null && a != b) {
            Group larger = a.members.size() < b.members.size() ? b : a;
            for (Definition member : (larger == a ? b : a).members) {
                larger.members.add(member);
                side.groupOf.put(member, larger);
            }
        }
    }

    private static void hash(Side side) {
        for (int round = 0; round < DEPTH; round++) {
            Map<Group, Long> hashes = new HashMap<>();
            for (Group group : side.groups) {
                long sum = 0;
                for (Definition member : group.members) {
                    sum += hash(side, member);
                }
                hashes.put(group, sum);
            }
            for (Map.Entry<Group, Long> hash : hashes.entrySet()) {
                hash.getKey().hash = hash.getValue();
            }
        }
        for (Group group : side.groups) {
            side.byHash.putIfAbsent(group.hash, new ArrayList<>(1));
            Objects.requireNonNull(side.byHash.get(group.hash)).add(group);
        }
    }

    private static long hash(Side side, Definition member) {
        // A type's name has the number in its bytes.
        long hash = Fingerprints.mix(
                member.name.startsWith("_ZTS") ? 0 : member.body().unnumbered(), member.numbered.stem());
        for (Definition target : member.body().targets()) {
            Group other = side.groupOf.get(target);
            hash = Fingerprints.mix(hash, other == null ? 0 : other.hash);
        }
        return hash;
    }

    private void pairByStem(Group group, Group twin) {
        Map<Long, Deque<Definition>> candidates = new HashMap<>();
        for (Definition member : twin.members) {
            candidates.putIfAbsent(hash(fresh, member), new ArrayDeque<>(1));
            Objects.requireNonNull(candidates.get(hash(fresh, member))).add(member);
        }
        for (Definition member : group.members) {
            Deque<Definition> equals = candidates.get(hash(old, member));
            if (equals != null && equals.size() == 1 && taken.add(equals.getFirst())) {
                successors.put(member, equals.getFirst());
            }
        }
        group.isPaired = true;
    }

    private void pairByName(Group group) {
        for (Definition member : group.members) {
            Definition namesake = fresh.byName.get(member.name);
            if (namesake != null && taken.add(namesake)) {
                successors.put(member, namesake);
            }
        }
        group.isPaired = true;
    }

    private boolean isMadeAsBefore(Group group) {
        Set<Long> makers = new HashSet<>();
        boolean sameCount = true;
        for (Definition member : group.members) {
            Definition namesake = fresh.byName.get(member.name);
            if (namesake != null && taken.contains(namesake)) {
                return false;
            }
            sameCount &= namesake == null || namesakesIn(before, member) == namesakesIn(now, member);
            for (Definition user : namesake == null ? Set.<Definition>of() : namesake.users) {
                makers.add(user.body().exact());
            }
        }
        boolean anyMaker = false;
        for (Definition member : group.members) {
            for (Definition user : member.users) {
                Group outer = old.groupOf.get(user);
                Definition next = successors.get(user);
                boolean stays = outer == null || (next != null && next.name.equals(user.name));
                if (outer != group && !(stays && makers.contains(user.body().exact()))) {
                    return false;
                }
                anyMaker |= outer != group;
            }
        }
        return anyMaker || sameCount;
    }
}
