import org.jspecify.annotations.NullMarked;

/** Bindings of the C library and of Windows, and the helpers that are written in C. */
@NullMarked
module dev.tenon.stubs {
    requires static org.jspecify;

    exports dev.tenon.stubs to
            dev.tenon.host;
    exports dev.tenon.stubs.kernel32 to
            dev.tenon.host;
    exports dev.tenon.stubs.libc to
            dev.tenon.host;
}
