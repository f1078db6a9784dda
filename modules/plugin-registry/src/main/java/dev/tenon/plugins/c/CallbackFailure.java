package dev.tenon.plugins.c;

import org.jspecify.annotations.Nullable;

/** A callback in C has failed, by its own word or by misusing the table. */
final class CallbackFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    CallbackFailure(String message, @Nullable Throwable thrown) {
        super(message);
        if (thrown != null) {
            addSuppressed(thrown); // Not the cause, whose words would be in the report twice.
        }
    }

    /** The name of this class would mean nothing to the plugin's author. */
    @Override
    @SuppressWarnings("OverrideThrowableToString")
    public String toString() {
        return String.valueOf(getMessage());
    }
}
