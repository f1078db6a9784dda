package dev.tenon.cli;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The runtimes of sanitizers, coverage and the like. They differ with the compiler and its version, so the compiler is asked
 * how it would link, and the libraries that it names are taken over.
 */
final class Instrumentation {
    private static final Set<String> OPTIONS = Set.of(
            "-fsanitize",
            "-fsanitize-coverage",
            "--coverage",
            "-coverage",
            "-fprofile-arcs",
            "-fprofile-generate",
            "-fprofile-instr-generate",
            "-fcs-profile-generate",
            "-fmemory-profile",
            "-fxray-instrument");

    private static final Set<String> SWITCHES =
            Set.of("--whole-archive", "--no-whole-archive", "-Bstatic", "-Bdynamic");
    private static final Set<String> IN_EVERY_LINK = Set.of("-lc", "-lgcc", "-lgcc_s", "-lgcc_eh");

    /** Stands for the line's own inputs. */
    private static final String MARK = "-ltenon-inputs";

    /** What goes before the line's inputs. A sanitizer's library must be the first that is loaded, used or not. */
    final List<Word> before = new ArrayList<>();

    final List<Word> after = new ArrayList<>();

    /** Is given the linker's command. */
    Instrumentation(List<String> command) {
        List<Word> words = before;
        words.addAll(List.of(new Word("--push-state"), new Word("--no-as-needed")));
        String previous = "";
        for (String word : command) {
            if (word.equals(MARK)) {
                words.add(new Word("--pop-state"));
                words = after;
                words.addAll(List.of(new Word("--push-state"), new Word("--no-whole-archive"), new Word("-Bdynamic")));
            } else if (isOfRuntime(word) || previous.equals("-u")) {
                words.add(new Word(word));
            }
            previous = word;
        }
        words.add(new Word("--pop-state"));
    }

    static boolean isAskedForBy(String option) {
        int equals = option.indexOf('=');
        return OPTIONS.contains(equals < 0 ? option : option.substring(0, equals));
    }

    /** Whether the compiler names files of notes and counts after its output, which must then be in the current folder. */
    static boolean namesFilesAfterObject(List<String> options) {
        for (String option : options) {
            if (option.endsWith("-coverage") || option.startsWith("-fprofile-")) {
                return true;
            }
        }
        return false;
    }

    /** Whether an option says how such a runtime is linked. */
    static boolean isAboutLinking(String option) {
        return (option.startsWith("-static-lib") || option.startsWith("-shared-lib")) && option.endsWith("san");
    }

    private static boolean isOfRuntime(String word) {
        if (word.startsWith("/")) {
            String name = word.substring(word.lastIndexOf('/') + 1);
            return name.startsWith("lib")
                    && !name.contains("lto")
                    && (name.endsWith(".a") || name.endsWith(".o") || name.endsWith(".so"));
        }
        return word.startsWith("-l") ? !IN_EVERY_LINK.contains(word) : word.startsWith("-u") || SWITCHES.contains(word);
    }

    static Instrumentation ask(List<String> options, boolean isCxx) {
        String compiler = SourceCompiler.compilerFor(isCxx);
        List<String> arguments = new ArrayList<>();
        for (String option : options) {
            boolean matters = isAskedForBy(option)
                    || isAboutLinking(option)
                    || option.contains("sanitize")
                    || option.startsWith("-fno-profile")
                    || option.startsWith("--gcc-")
                    || option.startsWith("--target=")
                    || option.startsWith("-B")
                    || option.startsWith("-stdlib=");
            if (matters) {
                arguments.add(option);
            }
        }
        String subject = String.join(" ", arguments);
        String script = "tenon_plan=$(" + compiler + " -### \"$@\" " + MARK
                + " 2>&1 </dev/null) || { echo \"$tenon_plan\" | grep error: >&2; exit 1; }\n"
                + "printf %s \"$tenon_plan\"";
        for (String row : new String(SourceCompiler.shell(subject, compiler, script, arguments), StandardCharsets.UTF_8)
                .split("\n", -1)) {
            if (row.startsWith(" ") && row.contains(MARK)) {
                return new Instrumentation(ResponseFiles.split(compiler, row));
            }
        }
        throw CommandException.unsupported(subject, compiler + " does not say how it would link that");
    }
}
