package dev.tenon.core.kernel;

import dev.tenon.core.Lease;

/** The open leases on one unit or library. Guarded by the session's {@link Progress}. */
public final class Leases {
    private int count;

    Leases() {}

    Lease take(LinkSession session) {
        count++;
        return new Held(session);
    }

    boolean any() {
        return count > 0;
    }

    public final class Held implements Lease {
        private final LinkSession session;
        private boolean ended;

        private Held(LinkSession session) {
            this.session = session;
        }

        @Override
        public void close() {
            synchronized (session.progress) {
                if (ended) {
                    return;
                }
                ended = true;
                count--;
            }
            session.unloader.retryAbandoned();
        }
    }
}
