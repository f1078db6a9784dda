package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.await;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Symbol;
import dev.tenon.core.spi.Responsibility;
import dev.tenon.core.spi.UnitSource;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** A first call or {@code dlsym} has nobody to throw to, so an interrupt waits until it is over. */
class InterruptTest extends SessionFixture {
    private static final int INTERRUPTS = 20;
    private static final String BY_FIRST_CALL = "int target(int); int run(int x) { return target(x); }";
    private static final String BY_DLSYM = """
            void *dlsym(void *, const char *);
            int run(int x) { int (*target)(int) = dlsym(0, "target"); return target ? target(x) : -1; }
            """;
    private static final String TARGET = "int target(int x) { return x + 1; }";

    private record Result(int value, boolean isInterrupted) {}

    /** Sleeps until it is let go, and gives up whenever it is interrupted. */
    private record Sleeper(Path object, CountDownLatch asleep, CountDownLatch released) implements UnitSource {
        @Override
        public String name() {
            return "sleeper";
        }

        @Override
        public Map<String, Symbol.Kind> symbols() {
            return Map.of("target", Symbol.Kind.FUNCTION);
        }

        @Override
        public void produce(Responsibility owed) throws InterruptedException {
            asleep.countDown();
            released.await();
            owed.supplyObject(bytes(object));
        }
    }

    @Test
    @OwnJvm
    @InProcess("calls that an interrupt cannot end")
    void firstCallOutlastsInterrupts() throws InterruptedException {
        outlastInterrupts(c("run", BY_FIRST_CALL), InputOption.LAZY);
    }

    @Test
    @OwnJvm
    @InProcess("calls that an interrupt cannot end")
    void dlsymOutlastsInterrupts() throws InterruptedException {
        outlastInterrupts(c("run", BY_DLSYM));
    }

    private void outlastInterrupts(Path caller, InputOption... options) throws InterruptedException {
        Path object = c("target", TARGET);
        for (Thread.Builder builder : List.of(Thread.ofPlatform().daemon(), Thread.ofVirtual())) {
            try (Library own = newLibrary("source")) {
                Sleeper sleeper = new Sleeper(object, new CountDownLatch(1), new CountDownLatch(1));
                own.add(sleeper);
                own.add(caller, options);
                FutureTask<Result> call = callOf(own, false);
                Thread thread = builder.start(call);
                await(sleeper.asleep());
                for (int i = 0; i < INTERRUPTS; i++) {
                    thread.interrupt();
                    Thread.sleep(1);
                }
                sleeper.released().countDown();
                assertThat(join(call)).isEqualTo(new Result(42, true));
            }
        }
        for (boolean withoutPause : List.of(false, true)) {
            try (Library own = newLibrary("ir")) {
                own.add(shop.compile("clang-22", "ir.c", TARGET, "-flto"), options);
                own.add(caller, options);
                FutureTask<Result> call = callOf(own, true);
                Thread thread = Thread.ofPlatform().daemon().start(call);
                while (withoutPause && !call.isDone()) {
                    thread.interrupt();
                    Thread.sleep(1);
                }
                assertThat(join(call)).isEqualTo(new Result(42, true));
            }
        }
    }

    private static FutureTask<Result> callOf(Library own, boolean isInterruptedAlready) {
        MemorySegment run = own.findOrThrow("run");
        return new FutureTask<>(() -> {
            if (isInterruptedAlready) {
                Thread.currentThread().interrupt();
            }
            return new Result(callInt(run, 41), Thread.interrupted());
        });
    }
}
