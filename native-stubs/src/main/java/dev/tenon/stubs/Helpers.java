package dev.tenon.stubs;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The helpers written in C and assembly, which the build compiles and Tenon links on demand. */
public final class Helpers {
    private Helpers() {}

    /**
     * Returns one archive for a host, such as {@code linux-x86_64}: {@code helpers}, or the adapters of a C runtime.
     *
     * @throws IllegalArgumentException if none were built for that host
     */
    public static byte[] archive(String host, String name) {
        try (InputStream archive = Helpers.class.getResourceAsStream(host + "/" + name + ".a")) {
            if (archive == null) {
                throw new IllegalArgumentException("tenon-stubs has no " + name + ".a for " + host);
            }
            return archive.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
