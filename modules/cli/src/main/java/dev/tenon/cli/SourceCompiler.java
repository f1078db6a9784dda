package dev.tenon.cli;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;

/** Compiles a source with the user's compiler, in the user's environment. */
final class SourceCompiler {
    // A shell reads $CC as make's would, and removes the folder even if an interrupt ends the JVM at once.
    private static final String BEFORE_COMPILER = """
            tenon_folder=$(mktemp -d) || exit
            trap 'rm -rf "$tenon_folder"' EXIT
            trap 'exit 1' HUP INT PIPE TERM
            """;
    private static final String AFTER_COMPILER =
            " \"$@\" -o \"$tenon_folder/object.o\" >&2 && cat \"$tenon_folder/object.o\"";
    private static final String IS_CLANG = " -dM -E -x c /dev/null 2>/dev/null | grep -w __clang__ || true";

    private SourceCompiler() {}

    /** Returns the object or bitcode. The compiler's diagnostics go to standard error, and no file is left behind. */
    static byte[] compile(Input.Source source, List<String> options) {
        boolean isCxx = Languages.isCxx(source.language());
        String chosen = System.getenv(isCxx ? "CXX" : "CC");
        String compiler = chosen != null && !chosen.isBlank() ? chosen.strip() : isCxx ? "c++" : "cc";
        // With -flto gcc would leave no code in the object, only an intermediate form that is its own.
        boolean makesBitcode =
                asksForLto(options) && shell(source, compiler, compiler + IS_CLANG, List.of()).length > 0;
        List<String> arguments = new ArrayList<>();
        for (String option : options) {
            if (appliesTo(isCxx, option) && (makesBitcode || !option.startsWith("-flto"))) {
                arguments.add(option);
            }
        }
        arguments.addAll(List.of("-c", "-x", source.language(), source.path()));
        return shell(source, compiler, BEFORE_COMPILER + compiler + AFTER_COMPILER, arguments);
    }

    private static boolean asksForLto(List<String> options) {
        for (String option : options) {
            if (option.startsWith("-flto")) {
                return true;
            }
        }
        return false;
    }

    /** Runs a script that calls the compiler, and returns its standard output. */
    private static byte[] shell(Input.Source source, String compiler, String script, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", script, "tenon"));
        command.addAll(arguments);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectInput(Redirect.INHERIT).redirectError(Redirect.INHERIT);
        Invocation.undoLauncher(builder.environment());

        String failure = source.path() + ": cannot compile";
        try {
            Process process = builder.start();
            try (InputStream output = process.getInputStream()) {
                byte[] bytes = output.readAllBytes();
                if (process.waitFor() != 0) {
                    throw new CommandException(failure + ": " + compiler + " ended with status " + process.exitValue());
                }
                return bytes;
            }
        } catch (IOException e) {
            throw new CommandException(failure, e);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CommandException(failure + ": interrupted");
        }
    }

    // A line may mix C and C++, and clang refuses the standard of the other language.
    private static boolean appliesTo(boolean isCxx, String option) {
        return !option.startsWith("-std=") || option.contains("++") == isCxx;
    }
}
