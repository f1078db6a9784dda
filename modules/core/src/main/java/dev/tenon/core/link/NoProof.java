package dev.tenon.core.link;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;

/** Says why it cannot be told which code the threads are in. */
public final class NoProof extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean isLasting;

    /** It lasts if another attempt would fail too. */
    public NoProof(String reason, boolean isLasting) {
        super(reason, null, false, false);
        this.isLasting = isLasting;
    }

    public LinkException toFailure(Origin unit) {
        return unit.error(
                isLasting ? Problem.Kind.UNSUPPORTED : Problem.Kind.HOST_FAILURE,
                "cannot prove that its old versions are out of use: " + getMessage(),
                "hint: discardOldVersions frees them on your word");
    }
}
