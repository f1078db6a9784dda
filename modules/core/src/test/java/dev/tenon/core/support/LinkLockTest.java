package dev.tenon.core.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class LinkLockTest {
    private final LinkLock lock = new LinkLock();
    private int attempts;

    @Test
    void aStepThatRunsOutOfMemoryIsFinishedByTheNextHolderAndNeverLeavesTheLockHeld() {
        LinkLock.Step step = new LinkLock.Step() {
            @Override
            protected void run() {
                if (++attempts < 3) {
                    throw new OutOfMemoryError();
                }
            }
        };
        lock.lock();
        try {
            assertThatThrownBy(() -> lock.complete(step)).isInstanceOf(OutOfMemoryError.class);
        } finally {
            lock.unlock();
        }

        assertThatThrownBy(lock::lock).isInstanceOf(OutOfMemoryError.class);
        assertThat(lock.isLocked()).isFalse();
        for (int holder = 0; holder < 2; holder++) {
            lock.lock();
            try {
                assertThat(attempts).isEqualTo(3);
            } finally {
                lock.unlock();
            }
        }
    }
}
