package dev.tenon.host.executor;

import dev.tenon.core.link.SessionContext;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What an executor is started with.
 *
 * @param loader the path of the system's dynamic loader
 * @param environment the JVM's {@code environ}
 * @param timeoutNanos how long a call may take
 * @param demangler for the names in a backtrace. It must work without the executor.
 * @param program null for an isolated session
 */
public record ExecutorSettings(
        String loader,
        long environment,
        long timeoutNanos,
        UnaryOperator<String> demangler,
        SessionContext.@Nullable Program program) {}
