package dev.tenon.core.lifetime;

import dev.tenon.core.Problem;
import dev.tenon.core.symbols.Namespace;
import org.jspecify.annotations.Nullable;

/** Why a close cannot begin. Nothing has been stopped. */
public final class Refusal extends IllegalStateException {
    private static final long serialVersionUID = 1;

    private final boolean passes;
    private final transient @Nullable Namespace blocker;

    private Refusal(String subject, String reason, boolean passes, @Nullable Namespace blocker) {
        super(Problem.printable("cannot close " + subject + ": " + reason));
        this.passes = passes;
        this.blocker = blocker;
    }

    /** The code is in use just now, and nothing says when that ends. */
    static Refusal busy(String subject, String reason) {
        return new Refusal(subject, reason, true, null);
    }

    static Refusal leased(String subject, Namespace library) {
        return new Refusal(subject, "it is leased", true, library);
    }

    /** Something else has to close first, in the given library if that is known. */
    static Refusal needed(String subject, String reason, @Nullable Namespace blocker) {
        return new Refusal(subject, reason, false, blocker);
    }

    /** Whether waiting may cure it. */
    public boolean passes() {
        return passes;
    }

    /** The library in which a lease has to end, or a unit to close, before it is worth trying again; or null. */
    @Nullable
    Namespace blocker() {
        return blocker;
    }
}
