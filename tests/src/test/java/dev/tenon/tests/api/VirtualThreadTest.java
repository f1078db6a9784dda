package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.await;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.Platform;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * A virtual thread under a native frame cannot leave its carrier. If it waits for one that has left its own, and no
 * carrier is free, then every virtual thread of the JVM stops.
 */
class VirtualThreadTest extends SessionFixture {
    private static final String ONE_CARRIER = "-Djdk.virtualThreadScheduler.maxPoolSize=1";
    private static final String TWO_CARRIERS = "-Djdk.virtualThreadScheduler.parallelism=2";
    private static final String NO_THIRD_CARRIER = "-Djdk.virtualThreadScheduler.maxPoolSize=2";
    private static final int CALLERS = 200;
    private static final String IR = "define i32 @compiled() { ret i32 7 }";

    /** How native code comes back into Tenon. */
    private enum Route {
        LAZY_CALL("target_BBBBBBBB(x)"),
        DLSYM("((int (*)(int))dlsym(0, \"target_BBBBBBBB\"))(x)"),
        SESSION_UPCALL("hook(x)"),
        JDK_UPCALL("raw(x)");

        final String call;

        Route(String call) {
            this.call = call;
        }
    }

    private volatile Runnable onInitialize = () -> {};

    @Override
    Session.Builder configure(Session.Builder builder) {
        return builder.platform(new Platform() {
            @Override
            public String format() {
                return "ELF";
            }

            @Override
            public void initialize(List<? extends PlatformUnit> units) {
                onInitialize.run();
            }
        });
    }

    @Test
    @OwnJvm(ONE_CARRIER)
    @InProcess("the JDK's upcall stubs")
    void nativeCodeComesBackOnOneCarrier() {
        comeBackByEveryRoute();
    }

    @Test
    @OwnJvm({TWO_CARRIERS, NO_THIRD_CARRIER})
    @InProcess("the JDK's upcall stubs")
    void nativeCodeComesBackOnTwoCarriers() {
        comeBackByEveryRoute();
    }

    private void comeBackByEveryRoute() {
        Template target = new Template(c("target", "int target_AAAAAAAA(int x) { return x + 1; }"));
        AtomicBoolean over = new AtomicBoolean();
        List<Future<Integer>> neighbours = new ArrayList<>();
        for (Thread.Builder builder : List.of(Thread.ofPlatform().daemon(), Thread.ofVirtual())) {
            for (Runnable chore : chores(target)) {
                neighbours.add(start(builder, () -> repeat(chore, over)));
            }
        }
        neighbours.add(start(Thread.ofVirtual(), this::compileAndCall));
        for (Route route : Route.values()) {
            System.out.println(route);
            comeBack(route, target);
        }
        over.set(true);
        neighbours.forEach(neighbour -> assertThat(join(neighbour)).isPositive());
    }

    private List<Runnable> chores(Template target) {
        return List.of(
                () -> library.symbols(),
                () -> linkAndClose(own -> own.add(target.with(0))),
                () -> linkAndClose(own -> own.add(slowSource(target, 0))));
    }

    private static int repeat(Runnable chore, AtomicBoolean over) {
        int rounds = 0;
        do {
            chore.run();
            rounds++;
            LockSupport.parkNanos(200_000);
        } while (!over.get());
        return rounds;
    }

    private void linkAndClose(Consumer<Library> add) {
        try (Library own = newLibrary("neighbour")) {
            add.accept(own);
            assertThat(callInt(own, Template.name("target_", 0))).isEqualTo(1);
        }
    }

    private int compileAndCall() {
        Library own = newLibrary("ir");
        own.add("compiled.ll", IR.getBytes(StandardCharsets.UTF_8));
        return callInt(own, "compiled");
    }

    private static Generator slowSource(Template target, int number) {
        return Generator.of(Template.name("target_", number), owed -> {
            LockSupport.parkNanos(2_000_000);
            owed.supplyObject(target.with(number));
        });
    }

    /** Each target has two callers, which race, and some are slow to produce. */
    private void comeBack(Route route, Template target) {
        Template caller = new Template(c(
                "caller",
                "void *dlsym(void *, const char *); int raw(int), target_BBBBBBBB(int);"
                        + "int caller_AAAAAAAA(int x) { return 2 * " + route.call + "; }"));
        int first = List.of(Route.values()).indexOf(route) * CALLERS;
        hook = x -> callInt(library.findOrThrow(Template.name("target_", x / 2)), x);
        Unit raw = library.define("raw", Upcalls.unguarded(hook));
        List<Unit> callers = new ArrayList<>();
        for (int x = first; x < first + CALLERS; x++) {
            InputOption[] options =
                    route == Route.LAZY_CALL ? new InputOption[] {InputOption.LAZY} : new InputOption[0];
            callers.add(library.add(caller.with(x, x / 2), options));
            if (x % 20 == 0) {
                library.add(slowSource(target, x / 2));
            } else if (x % 2 == 0) {
                library.add(target.with(x / 2), options);
            }
        }
        List<Future<Integer>> calls = IntStream.range(first, first + CALLERS)
                .mapToObj(x ->
                        start(Thread.ofVirtual(), () -> callInt(library.findOrThrow(Template.name("caller_", x)), x)))
                .toList();
        for (int i = 0; i < CALLERS; i++) {
            assertThat(join(calls.get(i))).isEqualTo(2 * (first + i + 1));
        }
        callers.forEach(Unit::close);
        raw.close();
    }

    @Test
    @OwnJvm(ONE_CARRIER)
    void producerIsNotLockedOutByAFirstCallThatWaitsForIt() throws InterruptedException {
        byte[] slow = bytes(c("slow", "int slow(void) { return 5; }"));
        AtomicReference<Thread> producer = new AtomicReference<>();
        Gate gate = new Gate();
        library.add(Generator.of("slow", owed -> {
            producer.set(Thread.currentThread());
            gate.pass(0);
            owed.supplyObject(slow);
        }));
        assertThat(findBesideAFirstCall(gate)).isSameAs(producer.get());
    }

    @Test
    @OwnJvm(ONE_CARRIER)
    void starterIsNotLockedOutByAFirstCallThatWaitsForIt() throws InterruptedException {
        Gate gate = new Gate();
        library.add(c("slow", "int slow(void) { return 5; }"));
        onInitialize = () -> {
            if (Thread.currentThread().isVirtual()) {
                gate.pass(0);
            }
        };
        assertThat(findBesideAFirstCall(gate).isVirtual()).isTrue();
    }

    /** Returns the thread that looked the slow name up. */
    private Thread findBesideAFirstCall(Gate gate) throws InterruptedException {
        library.add(c("lazy", "int slow(void); int lazy(void) { return slow() + 1; }"), InputOption.LAZY);
        MemorySegment lazy = library.findOrThrow("lazy");
        Future<Thread> finder = start(Thread.ofVirtual(), () -> {
            assertThat(callInt(library, "slow")).isEqualTo(5);
            return Thread.currentThread();
        });
        gate.awaitArrival();
        Future<Integer> firstCall = start(Thread.ofVirtual(), () -> callInt(lazy, 0));
        Thread.sleep(100); // Time to take the carrier, if that is free.
        gate.open();
        assertThat(join(firstCall)).isEqualTo(6);
        return join(finder);
    }

    @Test
    @OwnJvm(ONE_CARRIER)
    void threadThatOnlyWaitsGivesItsCarrierUp() {
        Gate production = new Gate();
        byte[] produced = bytes(c("produced", "int produced(void) { return 5; }"));
        library.add(Generator.of("produced", owed -> {
            production.pass(0);
            owed.supplyObject(produced);
        }));
        waitBesideOthers("produced", production);

        Gate initializer = new Gate();
        hook = initializer::pass;
        library.add(c("started", "static int n; AT_START(n = hook(5)) int started(void) { return n; }"));
        waitBesideOthers("started", initializer);
    }

    private void waitBesideOthers(String slow, Gate gate) {
        Library unrelated = newLibrary("unrelated");
        unrelated.add(c("quick", "int quick(void) { return 1; }"));
        Future<Integer> owner = start(() -> callInt(library, slow));
        gate.awaitArrival();
        CountDownLatch running = new CountDownLatch(1);
        Future<Integer> waiter = start(Thread.ofVirtual(), () -> {
            running.countDown();
            return callInt(library, slow);
        });
        await(running);
        assertThat(join(start(Thread.ofVirtual(), () -> callInt(unrelated, "quick"))))
                .isEqualTo(1);
        assertThat(waiter).isNotDone();
        gate.open();
        assertThat(List.of(join(owner), join(waiter))).containsOnly(5);
    }
}
