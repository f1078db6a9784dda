package dev.tenon.cli;

import dev.tenon.core.InputOption;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a link line asks for. All but the inputs applies to the whole line, wherever it was written.
 *
 * @param programName the first file or library, for {@code argv[0]}
 * @param required the names of {@code -u}
 * @param openMp the options of OpenMP's runtime, if one is linked and the objects decide which
 * @param defaultLibraries whether the compiler's own helpers are linked
 * @param lowAddresses whether {@code -no-pie} holds
 * @param dependentLibraries whether the libraries that inputs ask for themselves are linked
 * @param lazy whether functions are linked at their first call
 * @param watch whether sources and objects are replaced when they change
 * @param stats whether the time of each step is printed
 */
record LinkLine(
        String programName,
        List<Input> inputs,
        List<String> compilerOptions,
        List<Path> searchPath,
        List<Path> runPath,
        List<String> required,
        List<String> wrapped,
        @Nullable List<InputOption> openMp,
        boolean defaultLibraries,
        boolean gcSections,
        boolean lowAddresses,
        boolean allowDuplicates,
        boolean dependentLibraries,
        boolean lazy,
        boolean watch,
        boolean stats,
        IrSettings ir,
        Report report) {}
