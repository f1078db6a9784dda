package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/**
 * What is known of a pass plugin before any of its code runs.
 *
 * @param digest of the contents, which are the plugin's identity
 * @param needed the libraries that it names
 */
record PluginFile(String path, String digest, boolean isPolly, List<String> needed) {
    static String digestOf(byte[] contents) {
        return HexFormat.of().formatHex(Sha256.of(contents));
    }

    void writeTo(DataOutputStream out) throws IOException {
        Request.writeText(out, path);
        Request.writeText(out, digest);
        out.writeBoolean(isPolly);
        Request.writeTexts(out, needed);
    }

    /** Comes before it is loaded, since the digest is in the cache's key. */
    void checkUnchanged() throws CompileFailure {
        try {
            if (!digestOf(Files.readAllBytes(Path.of(path))).equals(digest)) {
                throw failure("has changed since this session first read it");
            }
        } catch (IOException e) {
            throw failure("can no longer be read: " + e);
        }
    }

    CompileFailure failure(String what) {
        return new CompileFailure(Problem.Kind.PLUGIN_FAILED, "the pass plugin " + path + " " + what);
    }
}
