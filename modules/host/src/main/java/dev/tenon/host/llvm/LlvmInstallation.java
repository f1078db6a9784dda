package dev.tenon.host.llvm;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.common.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds libLLVM's file without loading it. This is on a cold JVM's way to a cached object, so it uses little. */
public final class LlvmInstallation {
    /** The first version whose pointers are opaque. */
    private static final int OLDEST_VERSION = 15;

    private static final String ADVICE =
            "install LLVM " + OLDEST_VERSION + " or later, and no older than the compiler that made"
                    + " the IR: the package libllvm22 on Debian and Ubuntu, llvm-libs on Fedora and Arch";

    private static final String PREFIX = "libLLVM";
    private static final int UNKNOWN_VERSION = 0;

    private LlvmInstallation() {}

    /** The real path of the given library, or else of the newest that is installed. */
    public static File find(@Nullable Path given, Origin neededBy) {
        if (File.separatorChar != '/') {
            throw neededBy.error(Problem.Kind.UNSUPPORTED, "LLVM IR is not available on Windows");
        }
        if (given != null) {
            if (!given.toFile().isFile()) {
                throw absent(neededBy, "there is no file " + given);
            }
            return real(given.toFile());
        }
        List<File> folders = usualFolders();
        File newest = newestIn(folders);
        if (newest == null) {
            throw absent(neededBy, "there is none in " + folders);
        }
        return newest;
    }

    /** The file of this name that is installed beside a libLLVM, or beside a link to it. */
    public static @Nullable File findBeside(File llvm, String name) {
        List<File> folders = usualFolders();
        folders.addFirst(llvm.getParentFile());
        for (File folder : folders) {
            File file = new File(folder, name);
            if (file.isFile() && (folder.equals(llvm.getParentFile()) || llvm.equals(newestIn(List.of(folder))))) {
                return file;
            }
        }
        return null;
    }

    private static @Nullable File newestIn(List<File> folders) {
        File newest = null;
        for (File folder : folders) {
            for (String name : Folders.namesIn(folder)) {
                if (isSharedLlvm(name)) {
                    File library = real(new File(folder, name));
                    if (library.isFile() && (newest == null || rank(library) > rank(newest))) {
                        newest = library;
                    }
                }
            }
        }
        return newest;
    }

    /** Accepts libLLVM.so.22.1 and libLLVM-15.so.1, but no component such as libLLVMCore.so. */
    private static boolean isSharedLlvm(String name) {
        return name.startsWith(PREFIX + ".so") || (name.startsWith(PREFIX + "-") && name.contains(".so"));
    }

    /** A library whose name has no version may be new enough, so it goes before those that are known not to be. */
    private static int rank(File library) {
        int version = firstNumber(library.getName());
        return version == UNKNOWN_VERSION ? 2 * OLDEST_VERSION - 1 : 2 * version;
    }

    private static int firstNumber(String name) {
        int number = UNKNOWN_VERSION;
        for (int i = 0; i < name.length() && number < 1000; i++) {
            char c = name.charAt(i);
            if (c >= '0' && c <= '9') {
                number = 10 * number + (c - '0');
            } else if (number != UNKNOWN_VERSION) {
                break;
            }
        }
        return number;
    }

    private static List<File> usualFolders() {
        List<File> folders = new ArrayList<>();
        for (String folder : System.getenv().getOrDefault("LD_LIBRARY_PATH", "").split(":", -1)) {
            if (folder.startsWith("/")) {
                folders.add(new File(folder));
            }
        }
        String machine = System.getProperty("os.arch").replace("amd64", "x86_64");
        folders.add(new File("/usr/lib/" + machine + "-linux-gnu"));
        for (String root : List.of("/usr/lib64", "/usr/lib", "/usr/local/lib")) {
            folders.add(new File(root));
            for (String name : Folders.namesIn(new File(root))) {
                if (name.startsWith("llvm")) {
                    File libraries = new File(root, name + "/lib");
                    folders.add(libraries.isDirectory() ? libraries : new File(root, name + "/lib64"));
                }
            }
        }
        return folders;
    }

    private static File real(File file) {
        try {
            return file.getCanonicalFile();
        } catch (IOException _) {
            return file.getAbsoluteFile();
        }
    }

    private static LinkException absent(Origin neededBy, String reason) {
        return neededBy.error(Problem.Kind.HOST_FAILURE, "compiling LLVM IR needs libLLVM, and " + reason, ADVICE);
    }
}
