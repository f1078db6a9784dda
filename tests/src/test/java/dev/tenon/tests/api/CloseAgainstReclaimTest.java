package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.await;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.core.Library;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.Session;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** {@code reclaim} runs helpers of Tenon's own, which must outlast it and must not starve a close. */
class CloseAgainstReclaimTest extends SessionFixture {
    private static final int ROUNDS = 30;

    /** Each makes the scan of the stacks last longer. */
    private static final int IDLE_THREADS = 200;

    @Test
    @OwnJvm
    void sessionClosesAgainstAThreadThatReplacesAndReclaimsWithoutPause() throws InterruptedException {
        byte[] object = bytes(c("f", "int f(void) { return 1; }"));
        session.close(); // Or it could keep mapped what the others free.
        for (int i = 0; i < IDLE_THREADS; i++) {
            Thread.ofPlatform().daemon().start(CloseAgainstReclaimTest::idle);
        }
        for (int round = 0; round < ROUNDS; round++) {
            Session raced = Session.open();
            Library live = raced.newLibrary("live");
            ReplaceableUnit unit = live.addReplaceable("f.o", object);
            assertThat(callInt(live, "f")).isEqualTo(1);
            CountDownLatch replaced = new CountDownLatch(1 + round % 2);
            Future<Throwable> janitor = start(() -> catchThrowable(() -> {
                while (true) {
                    unit.replace("f.o", object, StaticData.KEPT);
                    replaced.countDown();
                    unit.reclaim();
                }
            }));
            await(replaced);
            LockSupport.parkNanos(round * 1_000_000L);
            assertThat(raced.closeWhenIdle(Duration.ofSeconds(20)))
                    .as("round %d", round)
                    .isTrue();
            assertThat(join(janitor)).isInstanceOf(IllegalStateException.class);
        }
    }

    private static void idle() {
        while (true) {
            LockSupport.park();
        }
    }
}
