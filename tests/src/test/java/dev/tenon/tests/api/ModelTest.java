package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.DUPLICATE_SYMBOL;
import static dev.tenon.core.SymbolState.FAILED;
import static dev.tenon.core.SymbolState.INITIALIZED;
import static dev.tenon.core.SymbolState.NEVER_SEARCHED;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Session;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Workshop;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Does random adds, lookups and closes to Tenon and to the {@link Model}. {@code -Dtenon.seeds=N} runs more seeds. */
class ModelTest {
    private static final int STEPS = 200;

    private static NodeInputs inputs;

    private final Model model = new Model();
    private final List<Library> libraries = new ArrayList<>();
    private final Map<Model.Node, Unit> units = new HashMap<>();
    private final Map<Model.Node, Lease> leases = new HashMap<>();
    private final Map<Model.Node, MemorySegment> segments = new HashMap<>();
    /** A node's id when its constructor runs, and the negative when its destructor does. */
    private final List<Integer> events = new ArrayList<>();

    private final List<Model.Node> started = new ArrayList<>();
    private final List<String> history = new ArrayList<>();
    private Random random;
    private int names;

    @BeforeAll
    static void compile(@TempDir Path folder) {
        inputs = new NodeInputs(new Workshop(folder));
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("tenon.seeds", 36));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void agreesWithTheModel(int seed) {
        random = new Random(seed);
        names = 4 + seed % 12;
        try (Session session = Session.open()) {
            openLibraries(session);
            try {
                for (int step = 1; step <= STEPS; step++) {
                    step(step);
                    compareStates();
                }
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ", after\n" + String.join("\n", history), e);
            } finally {
                leases.values().forEach(Lease::close);
            }
        }
        expectStopped(List.copyOf(started));
    }

    private void openLibraries(Session session) {
        MemorySegment hook = Upcalls.ofInt(session, event -> events.add(event) ? 1 : 0, Throwable::printStackTrace);
        libraries.addAll(List.of(session.newLibrary("even"), session.newLibrary("odd")));
        for (int i = 0; i < 2; i++) {
            libraries.get(i).linkAgainst(libraries.get(1 - i));
            libraries.get(i).linkAgainst(name -> name.equals("hook") ? Optional.of(hook) : Optional.empty());
        }
    }

    private void step(int id) {
        int name = random.nextInt(names);
        Model.Node node = model.nodes.get(name);
        int choice = random.nextInt(20);
        if (node == null || choice == 0) {
            add(id, name, node);
        } else if (choice == 1) {
            toggleLease(node);
        } else if (choice == 2) {
            initialize(name % 2);
        } else if (choice < 13) {
            find(node);
        } else {
            close(node);
        }
    }

    private void add(int id, int name, Model.Node existing) {
        List<Integer> references = random.ints(0, names)
                .filter(other -> other != name)
                .distinct()
                .limit(random.nextInt(NodeInputs.MAX_REFERENCES + 1))
                .boxed()
                .toList();
        Model.Form form = random.nextInt(30) == 0 ? Model.Form.BROKEN : Model.Form.anySound(random);
        Model.Node node = new Model.Node(id, name, form, references);
        if (existing == null) {
            history.add("add " + node);
            units.put(node, inputs.add(libraries.get(name % 2), node));
            model.nodes.put(name, node);
        } else if (existing.form != Model.Form.MEMBER && form != Model.Form.MEMBER) {
            history.add("add duplicate " + node);
            SessionFixture.assertFails(DUPLICATE_SYMBOL, () -> inputs.add(libraries.get(name % 2), node));
        }
    }

    private void toggleLease(Model.Node node) {
        history.add("toggle the lease of " + node);
        if (node.leased) {
            leases.remove(node).close();
        } else if (node.form != Model.Form.MEMBER) {
            leases.put(node, units.get(node).lease());
        }
        node.leased = leases.containsKey(node);
    }

    private void find(Model.Node node) {
        history.add("find " + node);
        Library library = libraries.get(node.name % 2);
        if (link(
                node.linked ? List.of() : List.of(node),
                () -> segments.put(node, library.findOrThrow(NodeInputs.spell(node.name))))) {
            node.found = true;
            assertThat(callInt(segments.get(node), 3)).isEqualTo(model.call(node, 3));
        }
    }

    private void initialize(int library) {
        history.add("initialize " + library);
        List<Model.Node> roots = new ArrayList<>(model.pendingEager(1 - library));
        model.nodes.values().stream()
                .filter(node -> node.name % 2 == library && node.form != Model.Form.MEMBER)
                .forEach(roots::add);
        link(roots, libraries.get(library)::initialize);
    }

    private boolean link(List<Model.Node> roots, Runnable action) {
        Optional<Set<Model.Node>> batch = model.link(roots);
        if (batch.isEmpty()) {
            assertThatThrownBy(action::run).isInstanceOf(LinkException.class);
            return false;
        }
        action.run();
        List<Model.Node> eager = batch.get().stream()
                .filter(node -> node.form == Model.Form.EAGER_OBJECT)
                .sorted(Comparator.comparingInt(node -> node.id))
                .toList();
        expectEvents(eager, 1);
        started.addAll(eager);
        return true;
    }

    private void close(Model.Node node) {
        history.add("close " + node);
        Optional<Set<Model.Node>> closed = model.close(node);
        if (closed.isEmpty()) {
            assertThatIllegalStateException().isThrownBy(units.get(node)::close);
        } else {
            units.get(node).close();
            expectStopped(closed.get());
        }
    }

    private void expectStopped(Collection<Model.Node> closed) {
        expectEvents(started.reversed().stream().filter(closed::contains).toList(), -1);
        started.removeAll(closed);
    }

    /** The libraries form a cycle, so only the order within each is fixed. */
    private void expectEvents(List<Model.Node> expected, int sign) {
        assertThat(events).hasSameSizeAs(expected);
        for (int library : List.of(0, 1)) {
            List<Integer> own = expected.stream()
                    .filter(node -> node.name % 2 == library)
                    .map(node -> sign * node.id)
                    .toList();
            assertThat(events.stream().filter(own::contains).toList()).isEqualTo(own);
        }
        events.clear();
    }

    private void compareStates() {
        assertThat(events).isEmpty();
        for (int name = 0; name < names; name++) {
            Model.Node node = model.nodes.get(name);
            SymbolState expected = node == null ? null : node.linked ? INITIALIZED : NEVER_SEARCHED;
            Optional<SymbolState> actual = libraries.get(name % 2).state(NodeInputs.spell(name));
            assertThat(actual.map(state -> state == FAILED ? NEVER_SEARCHED : state)
                            .orElse(null))
                    .as("name %d", name)
                    .isEqualTo(expected);
        }
        segments.forEach((node, segment) -> assertThat(segment.scope().isAlive())
                .as("%s is alive", node)
                .isEqualTo(model.nodes.containsValue(node)));
        if (model.nodes.values().stream().noneMatch(node -> node.linked)) {
            assertThat(libraries).extracting(Library::memory).containsOnly(MemoryUse.NONE);
        }
    }
}
