package dev.tenon.core;

/**
 * The executor of an {@linkplain Session.Builder#isolated isolated} session has ended: by a signal, by {@code exit}, or
 * because a call took too long or was interrupted. The message has the cause and, where it could be had, a backtrace.
 *
 * <p>The session is dead from then on. All that would run or link code throws this exception, and closing works as usual.
 */
public final class NativeCrashException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** An exception with this message. */
    public NativeCrashException(String message) {
        super(message);
    }
}
