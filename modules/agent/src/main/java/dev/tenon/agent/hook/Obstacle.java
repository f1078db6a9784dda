package dev.tenon.agent.hook;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Why a library must be loaded from memory.
 *
 * @param jdk throws what the JDK has to say; null if the JDK must not be asked
 */
record Obstacle(String path, String reason, @Nullable Attempt jdk) {
    interface Attempt {
        void make() throws Throwable;
    }

    private record Failed(Throwable refusal) implements Attempt {
        @Override
        public void make() throws Throwable {
            throw refusal;
        }
    }

    static Obstacle after(Throwable refusal, String path, String reason) {
        return new Obstacle(path, reason, new Failed(refusal));
    }

    /** The application's error, with both causes, for when that has failed too. */
    <T extends Throwable> T error(Function<String, T> type, @Nullable Throwable failure) {
        Throwable refusal = refusal();
        String first = refusal == null ? "Cannot open library: " + path : refusal.getMessage();
        T error = type.apply(first + "\ntenon-agent: " + reason + ", and loading it from memory failed: " + failure);
        error.initCause(failure);
        if (refusal != null) {
            error.addSuppressed(refusal);
        }
        return error;
    }

    private @Nullable Throwable refusal() {
        try {
            if (jdk != null) {
                jdk.make();
            }
            return null;
        } catch (Throwable refusal) {
            return refusal;
        }
    }
}
