package dev.tenon.core.batch;

import dev.tenon.core.lifetime.Starter;
import dev.tenon.core.symbols.Namespace;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Begins the links of one session, with the features that take part in them. */
public final class Linkings {
    public final Starter starter;

    private final Materializer compiler;
    private volatile Deferral.@Nullable Source deferrals;

    public Linkings(Starter starter, Materializer compiler) {
        this.starter = starter;
        this.compiler = compiler;
    }

    /** Takes effect for every batch that is sought from now on. */
    public void deferWith(Deferral.Source source) {
        deferrals = source;
    }

    public Linking begin(Namespace library, Request request) {
        library.session.host.checkAlive();
        return new Linking(library, request, compiler, new Deferrals(request.goal() != Request.Goal.TRIAL));
    }

    /** Links, and then starts what that needs. */
    public void linkAndStart(Namespace library, Request request) {
        starter.start(begin(library, request).link());
    }

    /** The same, with a deferral of the caller's. */
    public void linkAndStart(Namespace library, Request request, Deferral deferral) {
        library.session.host.checkAlive();
        starter.start(new Linking(library, request, compiler, () -> deferral).link());
    }

    /** Asked under the link lock, since the session's first lazy input may come while a link waits. */
    private final class Deferrals implements Supplier<Deferral> {
        private final boolean allowed;
        private @Nullable Deferral chosen;

        Deferrals(boolean allowed) {
            this.allowed = allowed;
        }

        @Override
        public Deferral get() {
            Deferral.Source source = deferrals;
            chosen = chosen == null && source != null ? source.forLink(allowed) : chosen;
            return chosen == null ? Deferral.NONE : chosen;
        }
    }
}
