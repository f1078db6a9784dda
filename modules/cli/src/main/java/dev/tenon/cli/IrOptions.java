package dev.tenon.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the {@link IrSettings}. As with clang and lld, the linker's options win over the compiler's. */
final class IrOptions {
    static final String PASS_PLUGIN = "-fpass-plugin=";
    static final String LLVM_OPTION = "-mllvm";

    private static final String LTO_LEVEL = "--lto-O";
    private static final int UNSET = -1;

    private final List<Path> passPlugins = new ArrayList<>();
    private final List<String> llvmOptions = new ArrayList<>();
    private int compilerLevel = 2;
    private int linkerLevel = UNSET;
    private String compilerCpu = "";
    private @Nullable String linkerCpu;
    private boolean together;
    private boolean cached = true;
    private @Nullable Path llvm;

    /** Returns whether the option says something about IR. */
    boolean readCompilerOption(String option) {
        if (option.startsWith("-march=")) {
            compilerCpu = valueOf(option);
            return true;
        }
        if (option.startsWith(PASS_PLUGIN)) {
            passPlugins.add(Path.of(valueOf(option)));
            return true;
        }
        if (option.startsWith(LLVM_OPTION + "=")) {
            addLlvmOption(valueOf(option));
            return true;
        }
        int level = option.startsWith("-O") ? levelOf(option.substring(2)) : UNSET;
        if (level != UNSET) {
            compilerLevel = level;
        }
        return level != UNSET;
    }

    void addLlvmOption(String option) {
        llvmOptions.add(option);
    }

    /** Returns whether the option is one of these. They need both dashes: {@code -llvm} names a library. */
    boolean readLinkerOption(String option) {
        int equals = option.indexOf('=');
        if (option.startsWith(LTO_LEVEL)) {
            linkerLevel = option.length() == LTO_LEVEL.length() + 1
                    ? "0123".indexOf(option.charAt(LTO_LEVEL.length()))
                    : UNSET;
            if (linkerLevel == UNSET) {
                throw new CommandException("option '" + option + "': the level must be from 0 to 3");
            }
            return true;
        }
        switch (equals < 0 ? option : option.substring(0, equals + 1)) {
            case "--lto-cpu=" -> linkerCpu = valueOf(option);
            case "--llvm=" -> llvm = Path.of(valueOf(option));
            case "--lto-cpu", "--llvm" -> throw new CommandException("option '" + option + "' needs a value after '='");
            case "--lto-together" -> together = true;
            case "--no-cache" -> cached = false;
            default -> {
                return false;
            }
        }
        return true;
    }

    /** What compilers and rustc tell the linker's LTO plugin. The level and the processor shape the code. */
    void readPluginOption(String option) {
        if (option.startsWith("O")) {
            readLinkerOption(LTO_LEVEL + option.substring(1));
        } else if (option.startsWith("mcpu=")) {
            linkerCpu = valueOf(option);
        }
    }

    IrSettings settings() {
        return new IrSettings(
                linkerLevel != UNSET ? linkerLevel : compilerLevel,
                linkerCpu != null ? linkerCpu : compilerCpu,
                together,
                cached,
                llvm,
                List.copyOf(passPlugins),
                List.copyOf(llvmOptions));
    }

    /** The level that clang gives the linker for what follows {@code -O}. */
    private static int levelOf(String suffix) {
        return switch (suffix) {
            case "0" -> 0;
            case "", "1", "g" -> 1;
            case "2", "s", "z" -> 2;
            case "3", "4", "5", "6", "7", "8", "9", "fast" -> 3;
            default -> UNSET;
        };
    }

    private static String valueOf(String option) {
        String value = option.substring(option.indexOf('=') + 1);
        if (value.isEmpty()) {
            throw CommandException.missingValue(option);
        }
        return value;
    }
}
