package dev.tenon.platform.elf.compile;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How IR is compiled.
 *
 * @param optimization the level, from 0 to 3
 * @param cpu LLVM's name for a processor, "native" for this machine's, or empty to leave what the IR says
 * @param inProcess whether LLVM runs in this JVM, which corrupt IR can then crash
 * @param cacheFolder where results are kept, or null to keep none
 * @param cacheLimit how many bytes the cache may hold
 * @param llvmLibrary the libLLVM to use, or null for the newest that is installed
 * @param passPlugins the plugins that add to the pipeline, in this order
 * @param llvmOptions LLVM's own options
 */
public record CompileSettings(
        int optimization,
        String cpu,
        boolean inProcess,
        @Nullable Path cacheFolder,
        long cacheLimit,
        @Nullable Path llvmLibrary,
        List<Path> passPlugins,
        List<String> llvmOptions) {
    public CompileSettings {
        if (optimization < 0 || optimization > 3) {
            throw new IllegalArgumentException("the optimization level must be from 0 to 3, not " + optimization);
        }
    }
}
