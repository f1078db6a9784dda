package dev.tenon.stubs;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The helpers written in C and assembly, which the build compiles and Tenon links on demand. */
public final class Helpers {
    private Helpers() {}

    /**
     * Returns the archive of the helpers for a host, such as {@code linux-x86_64}.
     *
     * @throws IllegalArgumentException if none were built for that host
     */
    public static byte[] archive(String host) {
        try (InputStream archive = Helpers.class.getResourceAsStream(host + "/helpers.a")) {
            if (archive == null) {
                throw new IllegalArgumentException("tenon-stubs has no helpers for " + host);
            }
            return archive.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
