package dev.tenon.host.common;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Lists the folders in which the system's libraries are sought. */
public final class Folders {
    private Folders() {}

    /** One that is absent or forbidden is empty. A lack of descriptors is an error, and must not pass for that. */
    public static String[] namesIn(File folder) {
        String[] names = folder.list();
        if (names == null && folder.isDirectory() && folder.canRead()) {
            try (DirectoryStream<Path> _ = Files.newDirectoryStream(folder.toPath())) {
                names = folder.list();
            } catch (IOException why) {
                throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "cannot list " + why.getMessage(), why);
            }
        }
        return names == null ? new String[0] : names;
    }
}
