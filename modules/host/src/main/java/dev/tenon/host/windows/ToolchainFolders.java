package dev.tenon.host.windows;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Where the linkers of Microsoft and of MinGW would look for libraries, and then where the system has its DLLs. */
final class ToolchainFolders {
    private static final String MINGW = "x86_64-w64-mingw32";

    static final List<Path> ALL = find();

    private ToolchainFolders() {}

    private static List<Path> find() {
        List<File> folders = listedIn("LIB");
        folders.addAll(listedIn("LIBRARY_PATH"));
        for (File programs : listedIn("PATH")) {
            if (new File(programs, MINGW + "-gcc.exe").isFile()) {
                File root = programs.getAbsoluteFile().getParentFile();
                folders.add(newestIn(new File(root, "lib/gcc/" + MINGW)));
                folders.add(new File(root, MINGW + "/lib"));
                folders.add(new File(root, "lib"));
                break;
            }
        }
        for (File system : listedIn("SystemRoot")) {
            folders.add(new File(system, "System32"));
        }
        List<Path> present = new ArrayList<>();
        for (File folder : folders) {
            if (folder.isDirectory()) {
                present.add(folder.toPath());
            }
        }
        return List.copyOf(present);
    }

    private static List<File> listedIn(String variable) {
        List<File> folders = new ArrayList<>();
        for (String folder :
                Objects.requireNonNullElse(System.getenv(variable), "").split(";", -1)) {
            if (!folder.isBlank()) {
                folders.add(new File(folder.replace("\"", "")));
            }
        }
        return folders;
    }

    /** Its folders are named after gcc's versions. */
    private static File newestIn(File parent) {
        String newest = "";
        for (String name : Objects.requireNonNullElse(parent.list(), new String[0])) {
            int order = Integer.compare((name + ".").indexOf('.'), (newest + ".").indexOf('.'));
            newest = order > 0 || (order == 0 && name.compareTo(newest) > 0) ? name : newest;
        }
        return new File(parent, newest);
    }
}
