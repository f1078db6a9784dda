package dev.tenon.cli;

import dev.tenon.core.link.Caller;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compiles a source with the user's compiler, in the user's environment. */
final class SourceCompiler {
    // A shell reads $CC as make's would, and removes the folder even if an interrupt ends the JVM at once.
    private static final String BEFORE_COMPILER = """
            tenon_folder=$(mktemp -d) || exit
            tenon_object=$tenon_folder/object.o
            trap 'rm -rf "$tenon_folder" "$tenon_object"' EXIT
            trap 'exit 1' HUP INT PIPE TERM
            """;

    /** The source is the last argument. For x.c, the notes and counts are then x.gcno and x.gcda, as after {@code cc -c}. */
    private static final String INTO_CURRENT_FOLDER = """
            for tenon_source; do :; done
            tenon_source=${tenon_source##*/}
            tenon_object=./${tenon_source%.*}.tenon$$
            """;

    private static final String AFTER_COMPILER = " \"$@\" -o \"$tenon_object\" >&2 && cat \"$tenon_object\"";
    private static final String AFTER_WATCHED_COMPILER = """
             "$@" -MMD -MT o -MF "$tenon_folder/rule" -o "$tenon_object" >&2 || exit
            cat "$tenon_folder/rule" 2>/dev/null
            printf '\\0' && cat "$tenon_object"
            """;

    /**
     * So that variables and functions can be told apart, thread-locals need not lie in one block, and no global function
     * is inlined into a caller that may never return.
     */
    private static final List<String> FOR_REPLACING = List.of(
            "-fdata-sections", "-ffunction-sections", "-ftls-model=initial-exec", "-fPIC", "-fsemantic-interposition");

    /** Or clang splits and shrinks statics to suit one version's code. */
    private static final String FOR_REPLACING_WITH_CLANG = "-fkeep-persistent-storage-variables";

    /** Or gcc counts on the registers that a hidden function happens to leave alone. */
    private static final String FOR_REPLACING_WITH_GCC = "-fno-ipa-ra";

    /** Where the command began. A program that is watched may go elsewhere. */
    private static final File FOLDER = Path.of("").toAbsolutePath().toFile();

    private static final String LIST_HEADERS = " \"$@\" -MM -MG -MT o 2>/dev/null || true";

    private static final String IS_CLANG = " -dM -E -x c /dev/null 2>/dev/null | grep -w __clang__ || true";

    /**
     * What a source became.
     *
     * @param headers the user's files that it includes, if it is watched
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Compiled(byte[] bytes, List<Path> headers) {}

    private SourceCompiler() {}

    /** Returns the object or bitcode. The compiler's diagnostics go to standard error, and no file is left behind. */
    static Compiled compile(Input.Source source, LinkLine line) {
        if (Invocation.isOnWindows()) {
            throw new CommandException(
                    source.path() + ": compiling a source is not available on Windows; compile it to an object first");
        }
        String compiler = compilerFor(source);
        List<String> arguments = argumentsFor(source, line, compiler);
        String before = Instrumentation.namesFilesAfterObject(arguments)
                ? BEFORE_COMPILER + INTO_CURRENT_FOLDER
                : BEFORE_COMPILER;
        if (!line.watch()) {
            return new Compiled(
                    shell(source.path(), compiler, before + compiler + AFTER_COMPILER, arguments), List.of());
        }
        byte[] output = shell(source.path(), compiler, before + compiler + AFTER_WATCHED_COMPILER, arguments);
        int end = 0;
        while (end < output.length && output[end] != 0) {
            end++;
        }
        return new Compiled(
                Arrays.copyOfRange(output, Math.min(end + 1, output.length), output.length),
                prerequisites(new String(output, 0, end, StandardCharsets.UTF_8)));
    }

    /** The user's files that a source includes although it does not compile. One that is missing may come in two places. */
    static List<Path> headersOf(Input.Source source, LinkLine line) {
        String compiler = compilerFor(source);
        byte[] rule = shell(source.path(), compiler, compiler + LIST_HEADERS, argumentsFor(source, line, compiler));
        List<Path> headers = prerequisites(new String(rule, StandardCharsets.UTF_8));
        for (Path header : List.copyOf(headers)) {
            if (!Files.exists(header)) {
                Path folder = FOLDER.toPath();
                headers.add(folder.resolve(source.path()).resolveSibling(folder.relativize(header)));
            }
        }
        return headers;
    }

    private static String compilerFor(Input.Source source) {
        return compilerFor(Languages.isCxx(source.language()));
    }

    static String compilerFor(boolean isCxx) {
        String chosen = named(isCxx);
        return chosen != null ? chosen : isCxx ? "c++" : "cc";
    }

    /** The command in {@code $CXX} or {@code $CC}, if there is one. */
    static @Nullable String named(boolean isCxx) {
        String chosen = Caller.current().environment().get(isCxx ? "CXX" : "CC");
        return chosen == null || chosen.isBlank() ? null : chosen.strip();
    }

    private static List<String> argumentsFor(Input.Source source, LinkLine line, String compiler) {
        List<String> options = line.compilerOptions();
        boolean isCxx = Languages.isCxx(source.language());
        boolean hasPlugins = !line.ir().passPlugins().isEmpty();
        boolean needsBitcode = hasPlugins && !Languages.isAssembly(source.language());
        // With -flto gcc would leave no code in the object, only an intermediate form that is its own.
        boolean wantsBitcode = needsBitcode || asksForLto(options);
        boolean replaceable = line.watch() && !Languages.isAssembly(source.language());
        boolean isClang = (wantsBitcode || replaceable)
                && shell(source.path(), compiler, compiler + IS_CLANG, List.of()).length > 0;
        boolean makesBitcode = wantsBitcode && isClang;
        if (needsBitcode && !makesBitcode) {
            throw new CommandException(source.path() + ": a pass plugin needs LLVM IR, and " + compiler
                    + " is not clang; name one in " + (isCxx ? "CXX" : "CC"));
        }
        List<String> arguments = new ArrayList<>();
        for (String option : hasPlugins ? withoutPasses(options) : options) {
            if (appliesTo(isCxx, option) && (makesBitcode || !option.startsWith("-flto"))) {
                arguments.add(option);
            }
        }
        if (needsBitcode) {
            // Tenon runs the whole pipeline, so each pass runs once, and meets the IR that it would meet in clang.
            arguments.addAll(List.of("-flto=full", "-Xclang", "-disable-llvm-passes"));
        }
        if (replaceable) {
            arguments.addAll(FOR_REPLACING);
            arguments.add(isClang ? FOR_REPLACING_WITH_CLANG : FOR_REPLACING_WITH_GCC);
        }
        arguments.addAll(List.of("-c", "-x", source.language(), source.path()));
        return arguments;
    }

    /** Reads a rule for make, whose target is one letter. */
    static List<Path> prerequisites(String rule) {
        List<Path> files = new ArrayList<>();
        for (String word :
                rule.substring(rule.indexOf(':') + 1).replace("\\\n", " ").split("(?<!\\\\)\\s+", 0)) {
            if (!word.isEmpty()) {
                files.add(FOLDER.toPath()
                        .resolve(word.replaceAll("\\\\([ #])", "$1").replace("$$", "$")));
            }
        }
        return files;
    }

    static boolean mayMakeBitcode(LinkLine line) {
        return !line.ir().passPlugins().isEmpty() || asksForLto(line.compilerOptions());
    }

    private static boolean asksForLto(List<String> options) {
        for (String option : options) {
            if (option.startsWith("-flto")) {
                return true;
            }
        }
        return false;
    }

    /** LLVM's options go too, since they may be a plugin's. */
    private static List<String> withoutPasses(List<String> options) {
        List<String> others = new ArrayList<>();
        for (Iterator<String> rest = options.iterator(); rest.hasNext(); ) {
            String option = rest.next();
            if (option.equals(IrOptions.LLVM_OPTION) && rest.hasNext()) {
                rest.next();
            } else if (!option.startsWith(IrOptions.PASS_PLUGIN) && !option.startsWith(IrOptions.LLVM_OPTION + "=")) {
                others.add(option);
            }
        }
        return others;
    }

    /** Runs a script that calls the compiler, and returns its standard output. A failure names the subject. */
    static byte[] shell(String subject, String compiler, String script, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", script, "tenon"));
        command.addAll(arguments);
        String failure = subject + ": cannot compile";
        Caller.Commands callers = Caller.current().commands();
        if (callers != null) {
            byte[] reply = callers.run(command);
            if (reply[0] != 0) {
                throw new CommandException(failure + ": " + compiler + " ended with status " + (reply[0] & 0xff));
            }
            return Arrays.copyOfRange(reply, 1, reply.length);
        }
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(FOLDER)
                .redirectInput(Redirect.INHERIT)
                .redirectError(Redirect.INHERIT);
        Invocation.undoLauncher(builder.environment());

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
