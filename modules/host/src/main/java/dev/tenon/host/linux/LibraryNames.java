package dev.tenon.host.linux;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Names for libraries in memory. The loader answers a name that it knows without looking at any file, so each must be
 * one that nothing else asks for. No file can be made under these folders.
 */
final class LibraryNames {
    private static final String FOLDER = "/proc/tenon/";
    private static final int MAX_LENGTH = 1000;

    /** Another copy of Tenon counts from elsewhere. */
    private static final AtomicLong NEXT = new AtomicLong(System.nanoTime() >>> 10);

    /** How many sessions have one. */
    static final AtomicInteger DEBUGGERS = new AtomicInteger();

    private LibraryNames() {}

    /** A debugger reads a library's symbols by its name, so while there is one, files in memory keep their paths. */
    static String unlessDebugged(String name) {
        return DEBUGGERS.get() == 0 ? name : "";
    }

    /** The same in every copy of Tenon. */
    static String shared(String file) {
        return FOLDER.concat(file);
    }

    /** A new name that ends as this one does, which may be a path or a URL. */
    static String unique(String name) {
        String file = name.substring(name.lastIndexOf('/') + 1).replace('\0', '_');
        return FOLDER + Long.toString(NEXT.getAndIncrement(), Character.MAX_RADIX) + "/"
                + (file.isEmpty() ? "library" : file.substring(Math.max(0, file.length() - MAX_LENGTH / 4)));
    }

    /** The same, but an absolute path keeps its folder, where a library may look for its other files. */
    static String uniqueIn(String name) {
        int slash = name.lastIndexOf('/');
        return name.startsWith("/") && name.length() <= MAX_LENGTH && name.indexOf('\0') < 0
                ? name.substring(0, slash + 1) + newSteps() + name.substring(slash + 1)
                : unique(name);
    }

    /** Steps of a path that lead nowhere, and have never been spelled so. */
    static String newSteps() {
        return steps(NEXT.getAndIncrement());
    }

    /** The low bits come first, so that the loader's comparisons end early. */
    static String steps(long number) {
        StringBuilder steps = new StringBuilder();
        for (long rest = number; rest != 0; rest >>>= 1) {
            steps.append((rest & 1) == 0 ? "/" : "./");
        }
        return steps.toString();
    }
}
