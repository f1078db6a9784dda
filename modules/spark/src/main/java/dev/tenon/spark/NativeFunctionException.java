package dev.tenon.spark;

import org.jspecify.annotations.Nullable;

/**
 * A native function could not be made, linked or called. The message names the function and the cause. From a task it
 * reaches the driver as the cause of Spark's own exception.
 */
public final class NativeFunctionException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Creates an exception for the function of this name. */
    public NativeFunctionException(String function, String problem, @Nullable Throwable cause) {
        super("native function '" + function + "': " + problem, cause);
    }
}
