package dev.tenon.core;

/**
 * A C++ exception, a Rust panic or another language's exception that left a function called through {@link
 * Library#guardedDowncall}. It is thrown on the calling thread, once the native frames have been unwound and the thrown
 * object destroyed. What that object's destructor throws is a suppressed exception.
 */
public final class NativeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String type;
    private final String what;

    /** Creates an exception for a native one of this type, with this {@code what()}. */
    public NativeException(String type, String what) {
        super(what.isEmpty() ? type : type + ": " + what);
        this.type = type;
        this.what = what;
    }

    /**
     * The C++ type that was thrown, such as {@code std::out_of_range} or {@code int}; or else {@code Rust panic} or
     * {@code foreign exception}.
     */
    public String type() {
        return type;
    }

    /**
     * The result of {@code what()}, or empty if the type is not a {@code std::exception}. For a panic it is the message,
     * or empty if the payload is not a string. For a foreign exception it is the unwinder's class, such as {@code GNUCOBJC}.
     */
    public String what() {
        return what;
    }
}
