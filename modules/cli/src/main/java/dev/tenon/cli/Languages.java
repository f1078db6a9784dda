package dev.tenon.cli;

import org.jspecify.annotations.Nullable;

/** Source languages, by the names that a compiler's {@code -x} takes. */
final class Languages {
    private Languages() {}

    /** The language that a file's suffix implies, or null if the file is for the linker. */
    static @Nullable String ofFile(String path) {
        return switch (path.substring(Math.max(path.lastIndexOf('.'), 0))) {
            case ".c" -> "c";
            case ".i" -> "cpp-output";
            case ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP" -> "c++";
            case ".ii" -> "c++-cpp-output";
            case ".m" -> "objective-c";
            case ".mm", ".M" -> "objective-c++";
            case ".s" -> "assembler";
            case ".S", ".sx" -> "assembler-with-cpp";
            default -> null;
        };
    }

    static boolean isAssembly(String language) {
        return language.startsWith("assembler");
    }

    static boolean isCxx(String language) {
        return language.contains("c++");
    }
}
