package dev.tenon.agent.hook;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Why a library must be loaded from memory.
 *
 * @param refusal what the JDK threw; null if it was not asked
 */
record Obstacle(String path, String reason, @Nullable Throwable refusal) {
    /** The application's error, with both causes, for when that has failed too. */
    <T extends Throwable> T error(Function<String, T> type, @Nullable Throwable failure) {
        String first = refusal == null ? "Cannot open library: " + path : refusal.getMessage();
        T error = type.apply(first + "\ntenon-agent: " + reason + ", and loading it from memory failed: " + failure);
        error.initCause(failure);
        if (refusal != null) {
            error.addSuppressed(refusal);
        }
        return error;
    }
}
