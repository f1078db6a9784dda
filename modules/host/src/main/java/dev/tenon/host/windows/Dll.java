package dev.tenon.host.windows;

import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.stubs.kernel32.Kernel32;
import java.io.File;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** One count on a library that the system has loaded. */
record Dll(long handle) implements SharedLibrary {
    /** What a library needs is looked for beside it, and not beside the JVM. */
    private static final int LOAD_WITH_ALTERED_SEARCH_PATH = 8;

    static @Nullable Dll open(String name) {
        try (Arena arena = Arena.ofConfined()) {
            long wide = arena.allocateFrom(name, StandardCharsets.UTF_16LE).address();
            long handle =
                    Kernel32.LoadLibraryExW(wide, 0, new File(name).isAbsolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
            return handle == 0 ? null : new Dll(handle);
        }
    }

    /** As for the system's own tools, {@code #12} is the export with that ordinal. */
    @Override
    public long find(String name) {
        if (name.startsWith("#")) {
            try {
                return Kernel32.GetProcAddress(handle, Integer.parseInt(name.substring(1)) & 0xffff);
            } catch (NumberFormatException _) {
                return 0;
            }
        }
        try (Arena arena = Arena.ofConfined()) {
            return Kernel32.GetProcAddress(handle, arena.allocateFrom(name).address());
        }
    }

    @Override
    public void close() {
        Kernel32.FreeLibrary(handle);
    }
}
