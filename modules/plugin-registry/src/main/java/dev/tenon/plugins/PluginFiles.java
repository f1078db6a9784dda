package dev.tenon.plugins;

import dev.tenon.core.Problem;
import dev.tenon.core.link.HeapCopies;
import dev.tenon.core.link.Origin;
import dev.tenon.host.NativeHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Tells plugins in Java from those in C by their contents. */
final class PluginFiles {
    private PluginFiles() {}

    static PluginCode open(Path file, NativeHost host) {
        if (Files.isDirectory(file)) {
            return PluginLayer.open(file);
        }
        byte[] bytes = read(file);
        boolean isZip = bytes.length >= 2 && bytes[0] == 'P' && bytes[1] == 'K';
        return isZip ? PluginLayer.open(file) : NativeCode.open(file, bytes, host);
    }

    private static byte[] read(Path file) {
        try {
            return HeapCopies.read(Origin.of(file.toString()), file);
        } catch (IOException e) {
            String reason = e instanceof NoSuchFileException ? "No such file or directory" : e.toString();
            throw Origin.of(file.toString())
                    .error(Problem.Kind.UNREADABLE_INPUT, "cannot read the plugin: " + reason, e);
        }
    }
}
