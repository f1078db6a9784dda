package dev.tenon.host.linux;

import dev.tenon.core.link.Caller;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What {@code -l} means on a system with no development files. Only glibc's and gcc's own libraries are known, since
 * their sonames never change: of any other, the installed one may not be that which the code was compiled for.
 */
final class InstalledRuntime {
    private InstalledRuntime() {}

    /** Null if the library is none of those, or is not installed. */
    static @Nullable Path fileOf(LinuxProcess process, String name) {
        String version = versionOf(name);
        if (version == null) {
            return null;
        }
        String soname = "lib" + name + ".so." + version;
        for (Path folder : LibraryFolders.forSession()) {
            if (Files.isRegularFile(folder.resolve(soname))) {
                return folder.resolve(soname);
            }
        }
        Caller.current().checkIsOwnProcess(); // Where the loader looks depends on the process.
        DlHandle elsewhere = DlHandle.openForGood(process, soname);
        return elsewhere == null ? null : Path.of(LinkMap.name(process, elsewhere.handle()));
    }

    private static @Nullable String versionOf(String name) {
        return switch (name) {
            case "pthread", "quadmath" -> "0";
            case "anl", "atomic", "gcc_s", "gomp", "mvec", "rt", "util" -> "1";
            case "dl", "resolv" -> "2";
            case "c", "m", "stdc++" -> "6";
            default -> null;
        };
    }

    /** Whether every link has this library's names, even if there is no file of it. */
    static boolean isImplicit(String name) {
        return switch (name) {
            case "anl", "dl", "pthread", "rt", "util" -> true;
            case "c_nonshared", "gcc", "gcc_eh", "pthread_nonshared", "ssp_nonshared" -> true;
            default -> false;
        };
    }
}
