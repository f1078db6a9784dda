package dev.tenon.platform.ir;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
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

    static PluginFile readFrom(DataInputStream in) throws IOException {
        return new PluginFile(Request.readText(in), Request.readText(in), in.readBoolean(), Request.readTexts(in));
    }
}
