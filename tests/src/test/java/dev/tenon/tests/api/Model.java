package dev.tenon.tests.api;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** The rules of linking and closing, as plainly as they can be written. Name n is always in library n % 2. */
final class Model {
    enum Form {
        OBJECT,
        EAGER_OBJECT,
        MEMBER,
        GENERATED,
        BROKEN;

        static Form anySound(Random random) {
            return List.of(OBJECT, EAGER_OBJECT, MEMBER, GENERATED).get(random.nextInt(4));
        }
    }

    /** An input that defines one function, which calls those that it refers to. */
    static final class Node {
        final int id;
        final int name;
        final Form form;
        final List<Integer> references;
        boolean linked;
        boolean found;
        boolean leased;
        int calls;

        Node(int id, int name, Form form, List<Integer> references) {
            this.id = id;
            this.name = name;
            this.form = form;
            this.references = references;
        }

        @Override
        public String toString() {
            return "#" + id + " " + form + " " + name + " -> " + references;
        }
    }

    final Map<Integer, Node> nodes = new TreeMap<>();

    /** Links these and what they need, and returns what was new; or changes nothing, if the batch cannot link. */
    Optional<Set<Node>> link(Collection<Node> roots) {
        Set<Node> batch = new LinkedHashSet<>();
        Deque<Node> work = new ArrayDeque<>(roots);
        while (!work.isEmpty()) {
            Node node = work.pop();
            pendingEager(node.name % 2).stream()
                    .filter(eager -> !batch.contains(eager))
                    .forEach(work::add);
            if (!node.linked && batch.add(node)) {
                if (node.form == Form.BROKEN || !nodes.keySet().containsAll(node.references)) {
                    return Optional.empty();
                }
                node.references.forEach(name -> work.add(nodes.get(name)));
            }
        }
        batch.forEach(node -> node.linked = true);
        return Optional.of(batch);
    }

    List<Node> pendingEager(int library) {
        return nodes.values().stream()
                .filter(node -> node.form == Form.EAGER_OBJECT && !node.linked && node.name % 2 == library)
                .toList();
    }

    /**
     * Closes a node and its cycle, and returns them; or changes nothing, if that is refused. Nothing else goes. The
     * archive of a member in the cycle stays open, unless it was asked to close or the member was found.
     */
    Optional<Set<Node>> close(Node asked) {
        Set<Node> closing = new LinkedHashSet<>(List.of(asked));
        reachedFrom(asked).stream()
                .filter(node -> reachedFrom(node).contains(asked))
                .forEach(closing::add);
        for (Node node : nodes.values()) {
            if (closing.contains(node) ? node.leased : !Collections.disjoint(reachedFrom(node), closing)) {
                return Optional.empty();
            }
        }
        for (Node node : closing) {
            node.linked = false;
            node.calls = 0;
            if (node.equals(asked) || node.form != Form.MEMBER || node.found) {
                nodes.remove(node.name);
            }
        }
        return Optional.of(closing);
    }

    private Set<Node> reachedFrom(Node from) {
        Set<Node> reached = new LinkedHashSet<>();
        Deque<Node> work = new ArrayDeque<>(List.of(from));
        while (!work.isEmpty()) {
            Node node = work.pop();
            if (node.linked && reached.add(node)) {
                node.references.forEach(name -> work.add(nodes.get(name)));
            }
        }
        return reached;
    }

    /** What the node's function returns: a hash of who was called, and how often since each was loaded. */
    int call(Node node, int depth) {
        int hash = node.id * 31 + ++node.calls;
        for (int name : depth > 0 ? node.references : List.<Integer>of()) {
            hash = hash * 31 + call(nodes.get(name), depth - 1);
        }
        return hash;
    }
}
