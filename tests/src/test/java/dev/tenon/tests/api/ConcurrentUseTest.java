package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.UNDEFINED_SYMBOL;
import static dev.tenon.core.SymbolState.INITIALIZED;
import static dev.tenon.core.SymbolState.READY;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Workshop;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several threads add, find, call and close the same few names at random, in a JVM of its own. */
class ConcurrentUseTest {
    private static final int STEPS = Integer.getInteger("tenon.steps", 2500);
    private static final int THREADS = 4;
    private static final int NAMES = 8;

    @Test
    void everyUnitStartsOnceAndStopsOnceAndNothingIsLeft(@TempDir Path folder) {
        assertThat(new Workshop(folder)
                        .java(List.of("-Dtenon.steps=" + STEPS), Crowd.class)
                        .output())
                .isEqualTo("balanced\n");
    }

    static final class Crowd {
        private final NodeInputs inputs =
                new NodeInputs(new Workshop(Path.of("").toAbsolutePath()));
        private final Session session = Session.open();
        private final List<Library> libraries = List.of(session.newLibrary("even"), session.newLibrary("odd"));
        private final Map<Integer, Unit> units = new ConcurrentHashMap<>();
        private final Set<Integer> running = ConcurrentHashMap.newKeySet();
        private final List<Throwable> faults = new CopyOnWriteArrayList<>();
        private final AtomicInteger ids = new AtomicInteger();
        private final AtomicInteger calls = new AtomicInteger();

        public static void main(String[] arguments) {
            new Crowd().run();
        }

        private void run() {
            MemorySegment hook = Upcalls.ofInt(session, this::startOrStop, faults::add);
            for (int i = 0; i < 2; i++) {
                libraries.get(i).linkAgainst(libraries.get(1 - i));
                libraries.get(i).linkAgainst(name -> name.equals("hook") ? Optional.of(hook) : Optional.empty());
            }
            IntStream.range(0, THREADS)
                    .mapToObj(seed -> start(() -> work(new Random(seed))))
                    .toList()
                    .forEach(Threads::join);
            for (int pass = 0; pass < NAMES; pass++) {
                units.keySet().forEach(this::close);
            }
            assertThat(faults).isEmpty();
            assertThat(calls).hasPositiveValue();
            assertThat(units).isEmpty();
            assertThat(running).isEmpty();
            assertThat(libraries).extracting(Library::memory).containsOnly(MemoryUse.NONE);
            assertThat(libraries).flatExtracting(Library::symbols).isEmpty();
            session.close();
            System.out.println("balanced");
        }

        private int startOrStop(int event) {
            assertThat(event > 0 ? running.add(event) : running.remove(-event))
                    .as("event %d", event)
                    .isTrue();
            LockSupport.parkNanos(50_000);
            return 0;
        }

        private boolean work(Random random) {
            for (int step = 0; step < STEPS; step++) {
                int name = random.nextInt(NAMES);
                int choice = random.nextInt(10);
                if (choice < 4) {
                    add(name, random);
                } else if (choice < 8) {
                    find(name, choice == 4 ? READY : INITIALIZED);
                } else {
                    close(name);
                }
            }
            return true;
        }

        private void add(int name, Random random) {
            List<Integer> references = random.ints(0, NAMES)
                    .filter(other -> other != name)
                    .distinct()
                    .limit(random.nextInt(NodeInputs.MAX_REFERENCES + 1))
                    .boxed()
                    .toList();
            Model.Form form = Model.Form.anySound(random);
            try {
                units.computeIfAbsent(
                        name,
                        _ -> inputs.add(
                                libraries.get(name % 2),
                                new Model.Node(ids.incrementAndGet(), name, form, references)));
            } catch (LinkException e) {
                faults.add(e);
            }
        }

        private void find(int name, SymbolState state) {
            Optional<MemorySegment> found;
            try {
                found = libraries.get(name % 2).find(NodeInputs.spell(name), state);
            } catch (LinkException e) {
                assertThat(e.problems())
                        .extracting(Problem::kind)
                        .as(e.getMessage())
                        .containsOnly(UNDEFINED_SYMBOL);
                return;
            }
            if (found.isPresent() && state == INITIALIZED) {
                try {
                    callInt(found.get(), 3);
                    calls.incrementAndGet();
                } catch (IllegalStateException closedMeanwhile) {
                    assertThat(found.get().scope().isAlive()).isFalse();
                }
            }
        }

        private void close(int name) {
            Unit unit = units.get(name);
            try {
                if (unit != null) {
                    unit.close();
                    units.remove(name, unit);
                }
            } catch (IllegalStateException refused) {
                assertThat(refused).hasMessageFindingMatch("cannot close|still running its destructors");
            }
        }
    }
}
