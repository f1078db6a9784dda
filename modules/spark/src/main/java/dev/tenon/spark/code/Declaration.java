package dev.tenon.spark.code;

import dev.tenon.core.NativeCrashException;
import dev.tenon.spark.NativeFunctionException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All of a function but its code. {@code NativeFunction.Builder} says what the settings mean. */
public record Declaration(
        String name,
        String symbol,
        Signature signature,
        boolean batch,
        boolean nullable,
        boolean deterministic,
        boolean isolated,
        @Nullable Duration timeout)
        implements Serializable {
    private static final int OLDEST_JAVA = 24;

    /** Must come before any use of Tenon's other modules, whose classes an older JVM cannot read. */
    public static void checkJava(String function) {
        int java = Runtime.version().feature();
        if (java < OLDEST_JAVA) {
            String problem = "it needs Java " + OLDEST_JAVA
                    + " or later on the driver and on every executor, but this JVM is Java " + java + ", in "
                    + System.getProperty("java.home");
            throw new NativeFunctionException(function, problem, null);
        }
    }

    /** Whether a scalar function has a last parameter through which it returns null. */
    public boolean hasNullFlag() {
        return nullable && !batch && !signature.result().isBytes();
    }

    /** Whether the result may be null though no argument is. */
    public boolean makesNulls() {
        return nullable || batch || signature.result().isBytes();
    }

    /** The native function's type, as LLVM spells it. */
    String irSignature() {
        if (batch) {
            return "ptr (ptr, ptr, ptr, ptr)";
        }
        List<String> parameters = new ArrayList<>();
        signature.parameters().forEach(type -> parameters.add(type.irParameters));
        ValueType result = signature.result();
        if (result.isBytes()) {
            parameters.add(result.irParameters);
        } else if (hasNullFlag()) {
            parameters.add("ptr");
        }
        return (result.isBytes() ? "i64" : result.irParameters) + " (" + String.join(", ", parameters) + ")";
    }

    public NativeFunctionException error(String problem) {
        return new NativeFunctionException(name, problem, null);
    }

    /** An error with another's message, or that error itself if it names a function already. */
    public NativeFunctionException error(Throwable cause) {
        if (cause instanceof NativeFunctionException named) {
            return named;
        }
        String message = cause.getMessage();
        if (message != null && cause instanceof NativeCrashException) {
            message = message.replaceFirst("^(.*?)the executor", "$1its process"); // To Spark's users, that is a JVM.
        }
        return new NativeFunctionException(name, message == null ? cause.toString() : message, cause);
    }
}
