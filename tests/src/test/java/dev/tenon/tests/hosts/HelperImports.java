package dev.tenon.tests.hosts;

import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares what the native helpers import with the versions that this system's glibc gives its names. */
final class HelperImports {
    private static final int OLDEST_MINOR_VERSION = 28;
    private static final Pattern VERSIONED = Pattern.compile("(\\w+)@@?GLIBC_2\\.(\\d+)");

    private HelperImports() {}

    /** The names that the helpers in a folder cannot do without, and that the oldest glibc lacks. */
    static List<String> tooNew(Workshop shop, Path folder) {
        String libraries = "$(for l in libc.so.6 libm.so.6 ld-linux-x86-64.so.2; do gcc -print-file-name=$l; done)";
        Set<String> old = new HashSet<>();
        Set<String> known = new HashSet<>();
        Matcher name = VERSIONED.matcher(
                shop.shell("nm -D --defined-only " + libraries).output());
        while (name.find()) {
            (Integer.parseInt(name.group(2)) <= OLDEST_MINOR_VERSION ? old : known).add(name.group(1));
        }
        String nm = "cd '" + folder + "'; llvm-nm-22 --format=posix ";
        old.addAll(shop.shell(nm + "--defined-only -g *.a | cut -d' ' -f1")
                .output()
                .lines()
                .toList());
        return shop.shell(nm + "-u *.a *.so | awk '$2 == \"U\" { print $1 }' | sort -u")
                .output()
                .lines()
                .filter(imported -> !old.contains(imported) && (known.contains(imported) || isOfNewerHeaders(imported)))
                .toList();
    }

    /** This system's glibc need not know what a newer one's headers call. */
    private static boolean isOfNewerHeaders(String name) {
        return name.matches("__isoc2\\w+|(__)?(str|wcs)l(cat|cpy)(_chk)?");
    }
}
