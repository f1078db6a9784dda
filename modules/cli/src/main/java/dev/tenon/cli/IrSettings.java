package dev.tenon.cli;

import dev.tenon.core.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the command compiles LLVM IR.
 *
 * @param cpu empty to leave the choice to the IR
 * @param llvm null for the newest that is installed
 */
record IrSettings(
        int optimization,
        String cpu,
        boolean together,
        boolean cached,
        @Nullable Path llvm,
        List<Path> passPlugins,
        List<String> llvmOptions) {
    private static final long CACHE_BYTES = 1L << 30;

    /** Touches no file: most runs have no IR. */
    Session.Builder applyTo(Session.Builder builder) {
        builder.optimization(optimization).cpu(cpu).optimizeTogether(together);
        Path cache = cached ? cacheFolder(System.getenv()) : null;
        if (cache != null) {
            builder.cache(cache, CACHE_BYTES);
            System.setProperty("jdk.system.logger.format", "tenon: warning: %5$s%n");
        }
        for (Path plugin : passPlugins) {
            builder.passPlugin(plugin);
        }
        for (String option : llvmOptions) {
            builder.llvmOption(option);
        }
        return llvm == null ? builder : builder.llvm(llvm);
    }

    /** Null for a user with no home. As the XDG specification asks, its variable counts only if it is absolute. */
    static @Nullable Path cacheFolder(Map<String, String> environment) {
        String chosen = environment.getOrDefault("TENON_CACHE", "");
        if (!chosen.isEmpty()) {
            return Path.of(chosen);
        }
        String caches = environment.getOrDefault("XDG_CACHE_HOME", "");
        if (caches.startsWith("/")) {
            return Path.of(caches, "tenon");
        }
        String home = environment.getOrDefault("HOME", "");
        return home.startsWith("/") ? Path.of(home, ".cache", "tenon") : null;
    }
}
