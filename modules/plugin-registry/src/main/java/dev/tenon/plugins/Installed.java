package dev.tenon.plugins;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Origin;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The owner of all that one plugin registered. Being active is one hold, and the last hold to end retires it. */
final class Installed implements Hooks.Owner {
    final Manifest manifest;
    final String origin;
    final String argument;

    private final AtomicInteger holds = new AtomicInteger(1);
    /** Dropped on retiring, so that a closed unit that still knows its owner keeps no class loader. */
    private volatile @Nullable Registrations registrations;

    private volatile @Nullable CompletableFuture<Void> gone;

    Installed(Candidate candidate, Registry registry) {
        manifest = candidate.manifest();
        origin = candidate.origin();
        argument = candidate.argument();
        Registrations fresh = new Registrations(this, registry);
        fresh.addCleanup(candidate.code().share()); // The first, and so the last to run.
        registrations = fresh;
    }

    @Override
    public String id() {
        return manifest.id();
    }

    /** Needs a hold. */
    Registrations registrations() {
        return Objects.requireNonNull(registrations);
    }

    /** Holds another plugin until this one's own cleanups have run. False if that one has gone. */
    boolean tryToKeep(Installed required) {
        boolean held = required.tryHold();
        if (held) {
            registrations().keep(required);
        }
        return held;
    }

    /** Adds a hold, unless the last has ended. */
    boolean tryHold() {
        for (int count = holds.get(); count > 0; count = holds.get()) {
            if (holds.compareAndSet(count, count + 1)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void hold() {
        if (!tryHold()) {
            throw new IllegalStateException("plugin '" + id() + "' has gone");
        }
    }

    @Override
    public void release() {
        if (holds.decrementAndGet() == 0) {
            retire();
        }
    }

    /** Needs a hold. */
    CompletableFuture<Void> whenGone() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        gone = future;
        return future;
    }

    private void retire() {
        Registrations owned = registrations();
        registrations = null;
        LinkException failure = null;
        for (AutoCloseable cleanup : owned.cleanups().reversed()) {
            try {
                cleanup.close();
            } catch (Throwable thrown) {
                if (failure == null) {
                    failure = Failures.of(Origin.NONE, "plugin '" + id() + "' failed to clean up", thrown);
                } else {
                    failure.addSuppressed(thrown);
                }
            }
        }
        Registry.releaseAll(owned.kept());
        announce(failure);
    }

    private void announce(@Nullable LinkException failure) {
        CompletableFuture<Void> awaited = gone;
        gone = null;
        if (awaited != null && failure == null) {
            awaited.complete(null);
        } else if (failure != null && (awaited == null || !awaited.completeExceptionally(failure))) {
            Failures.report(failure);
        }
    }
}
