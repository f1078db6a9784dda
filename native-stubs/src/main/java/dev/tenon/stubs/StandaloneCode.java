package dev.tenon.stubs;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/** The code in {@code src/main/c/standalone}, which needs no linking and runs wherever it is copied to. */
public final class StandaloneCode {
    private StandaloneCode() {}

    /** Returns one piece for a host, such as {@code linux-x86_64}. It is empty if it was not built. */
    public static Optional<byte[]> read(String host, String name) {
        try (InputStream code = StandaloneCode.class.getResourceAsStream(host + "/" + name + ".bin")) {
            return code == null ? Optional.empty() : Optional.of(code.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
