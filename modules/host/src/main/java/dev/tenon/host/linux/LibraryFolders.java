package dev.tenon.host.linux;

import dev.tenon.core.link.Caller;
import dev.tenon.host.common.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where {@code cc} and GNU ld look for libraries on the usual distributions, found without running either. */
final class LibraryFolders {
    private static final String MULTIARCH = LinuxMachine.OWN.name + "-linux-gnu";
    private static final List<String> COMPILER_ROOTS = List.of("/usr/lib/gcc", "/usr/lib64/gcc", "/usr/lib/gcc-cross");
    private static final List<String> SYSTEM = List.of(
            "/usr/lib/" + MULTIARCH,
            "/lib/" + MULTIARCH,
            "/usr/lib64",
            "/lib64",
            "/usr/lib",
            "/lib",
            "/usr/local/lib/" + MULTIARCH,
            "/usr/local/lib64",
            "/usr/local/lib",
            "/usr/" + MULTIARCH + "/lib");

    private static volatile @Nullable List<Path> found;

    private LibraryFolders() {}

    /** Not a constant, since the search may fail for lack of descriptors. */
    static List<Path> all() {
        List<Path> folders = found;
        if (folders == null) {
            folders = find();
            found = folders;
        }
        return folders;
    }

    /** A server outlasts the installing of a compiler. */
    static List<Path> forSession() {
        return Caller.current().isOwnProcess() ? all() : find();
    }

    private static List<Path> find() {
        List<Path> folders = new ArrayList<>();
        File compiler = compilerFolder();
        if (compiler.isDirectory()) {
            folders.add(compiler.toPath());
        }
        for (String folder : SYSTEM) {
            if (new File(folder).isDirectory()) {
                folders.add(Path.of(folder));
            }
        }
        return List.copyOf(folders);
    }

    /** The folder of the gcc that {@code cc} is a link to, or else of the newest. */
    private static File compilerFolder() {
        String cc;
        try {
            cc = new File("/usr/bin/cc").getCanonicalPath();
        } catch (IOException _) {
            cc = "";
        }
        File best = new File("/nonexistent");
        int bestRank = -1;
        for (String root : COMPILER_ROOTS) {
            for (File target : children(new File(root))) {
                if (target.getName().startsWith(LinuxMachine.OWN.name + "-")
                        && target.getName().contains("linux")) {
                    for (File version : children(target)) {
                        int rank = cc.endsWith("-" + version.getName()) ? Integer.MAX_VALUE : major(version.getName());
                        if (rank > bestRank && new File(version, "libgcc.a").isFile()) {
                            best = version;
                            bestRank = rank;
                        }
                    }
                }
            }
        }
        return best;
    }

    private static List<File> children(File folder) {
        List<File> children = new ArrayList<>();
        for (String name : Folders.namesIn(folder)) {
            children.add(new File(folder, name));
        }
        return children;
    }

    private static int major(String version) {
        int major = 0;
        for (int i = 0; i < Math.min(version.length(), 4) && Character.isDigit(version.charAt(i)); i++) {
            major = 10 * major + (version.charAt(i) - '0');
        }
        return major;
    }
}
