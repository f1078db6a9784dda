package dev.tenon.core.lifetime;

import dev.tenon.core.Lease;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.support.Progress;
import dev.tenon.core.symbols.Namespace;

/** The open leases on one input or library. Guarded by the session's {@link Progress}. */
public final class Leases {
    private final Namespace library;
    private final PostponedCloses postponed;
    private int count;

    Leases(Namespace library, PostponedCloses postponed) {
        this.library = library;
        this.postponed = postponed;
    }

    Lease take() {
        Held lease = new Held();
        count++;
        return lease;
    }

    boolean any() {
        return count > 0;
    }

    public final class Held implements Lease {
        private boolean ended;

        private Held() {}

        @Override
        public void close() {
            if (Pinning.isNeeded()) {
                Pinning.run(this::end);
            } else {
                end();
            }
        }

        private void end() {
            synchronized (library.session.progress) {
                if (ended) {
                    return;
                }
                ended = true;
                count--;
            }
            postponed.retryThoseWaitingFor(library);
        }
    }
}
