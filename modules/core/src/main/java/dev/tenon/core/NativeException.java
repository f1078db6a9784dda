package dev.tenon.core;

/**
 * A C++ exception that left a function called through {@link Library#guardedDowncall}. It is thrown on the calling
 * thread, once the native frames have been unwound and the C++ object destroyed.
 */
public final class NativeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String type;
    private final String what;

    /** Creates an exception for a C++ one of this type, with this {@code what()}. */
    public NativeException(String type, String what) {
        super(what.isEmpty() ? type : type + ": " + what);
        this.type = type;
        this.what = what;
    }

    /** The C++ type that was thrown, such as {@code std::out_of_range} or {@code int}. */
    public String type() {
        return type;
    }

    /** The result of {@code what()}, or empty if the type is not a {@code std::exception}. */
    public String what() {
        return what;
    }
}
