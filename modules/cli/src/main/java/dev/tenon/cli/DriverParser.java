package dev.tenon.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a link line as cc does: keeps the compiler's options, adds the libraries that they imply, and hands the rest
 * to the {@link LinkerParser}. That also gets what cc would not know, so that ld's options need no {@code -Wl,}.
 */
final class DriverParser {
    private static final Set<String> COMPILER_OPTIONS_WITH_VALUE = Set.of(
            "-I",
            "-D",
            "-U",
            "-include",
            "-imacros",
            "-isystem",
            "-iquote",
            "-idirafter",
            "-isysroot",
            "--param",
            "-target",
            "-mllvm",
            "-Xclang",
            "-Xassembler",
            "-Xpreprocessor");
    private static final Set<String> COMPILER_OPTIONS = Set.of(
            "-w", "-ansi", "-pedantic", "-pedantic-errors", "-pipe", "-nostdinc", "-nostdinc++", "-Qunused-arguments");
    private static final List<String> COMPILER_PREFIXES = List.of(
            "-O",
            "-I",
            "-D",
            "-U",
            "-W",
            "-f",
            "-m",
            "-g",
            "-std=",
            "--std=",
            "-isystem",
            "-iquote",
            "-idirafter",
            "--param=",
            "--target=",
            "--gcc-toolchain=",
            "--gcc-install-dir=");
    /** Spellings of ld's long options with one dash that would pass for the compiler's. */
    private static final List<String> LINKER_LOOKALIKES = List.of(
            "-gc-sections", "-fini", "-fatal-warnings", "-force_load", "-framework", "-fix-cortex-a53-843419", "-ObjC");

    /** Any other option that begins so names a folder. */
    private static final List<String> LINKER_B_OPTIONS = List.of(
            "-Bstatic", "-Bdynamic", "-Bsymbolic", "-Bsymbolic-functions", "-Bno-symbolic", "-Bshareable", "-Bgroup");

    private final List<String> compilerOptions = new ArrayList<>();
    private final List<Word> forLinker = new ArrayList<>();
    private final List<String> errors = new ArrayList<>();
    private final ResponseFiles files = new ResponseFiles();
    private final IrOptions ir = new IrOptions();
    private final ImpliedLibraries implied = new ImpliedLibraries();
    private final List<Path> prefixes = new ArrayList<>();
    private @Nullable String forcedLanguage;
    private final List<String> runtimeOptions = new ArrayList<>();
    private boolean isInstrumented;
    private boolean staticCxx;
    private boolean staticLibraries;

    private DriverParser() {}

    /** Parses the words before {@code --}, or throws a {@link CommandException} with all that is wrong with them. */
    static LinkLine parse(List<String> words) {
        DriverParser driver = new DriverParser();
        for (Iterator<String> rest = driver.files.expandMore(words).iterator(); rest.hasNext(); ) {
            try {
                driver.read(rest.next(), rest);
            } catch (CommandException e) {
                if (driver.files.isBeyondLimit()) {
                    throw e;
                }
                driver.errors.addAll(e.messages());
            }
        }
        LinkerParser linker = new LinkerParser(driver.staticLibraries, driver.staticCxx, driver.ir, driver.errors);
        Instrumentation runtimes = driver.isInstrumented && driver.errors.isEmpty() ? driver.askForRuntimes() : null;
        linker.readRuntime(runtimes == null ? List.of() : runtimes.before);
        linker.read(driver.forLinker);
        linker.readRuntime(runtimes == null ? List.of() : runtimes.after);
        linker.readImplied(driver.implied, driver.prefixes);
        return linker.finish(driver.compilerOptions);
    }

    private Instrumentation askForRuntimes() {
        boolean isCxx = implied.hasCxxSource();
        for (Word word : forLinker) {
            isCxx |= word.text().startsWith("-l") && word.text().contains("c++");
        }
        List<String> options = new ArrayList<>(compilerOptions);
        options.addAll(runtimeOptions);
        return Instrumentation.ask(options, isCxx);
    }

    /** Whether the next word is this option's value, even if it looks like an option itself. */
    static boolean takesValue(String option) {
        return COMPILER_OPTIONS_WITH_VALUE.contains(option)
                || option.equals("-Xlinker")
                || option.equals("-o")
                || option.equals("-B");
    }

    private void read(String word, Iterator<String> rest) {
        if (!word.startsWith("-")) {
            String language = forcedLanguage != null ? forcedLanguage : Languages.ofFile(word);
            if (language != null && Languages.isCxx(language)) {
                implied.noteCxxSource();
            }
            forLinker.add(new Word(word, language));
            return;
        }
        String refusal = whyRefused(word);
        if (refusal != null) {
            throw CommandException.unsupported(word, refusal);
        }
        switch (word) {
            case "-Xlinker" -> passToLinker(files.expandMore(List.of(valueOf(word, rest))));
            case "-x" -> forceLanguage(valueOf(word, rest));
            case "-static", "-static-pie" -> staticLibraries = true;
            case "-static-libstdc++" -> staticCxx = true;
            // The process has one unwinder, and no dependency file is written.
            case "-static-libgcc", "-shared-libgcc", "-rdynamic", "-MD", "-MMD", "-MP" -> {}
            // The two sets of helpers differ in speed alone, and one that is lacking is an undefined name.
            case "-rtlib=libgcc", "--rtlib=libgcc", "-rtlib=compiler-rt", "--rtlib=compiler-rt" -> {}
            case "-B" -> addPrefix(valueOf(word, rest));
            case "-MF", "-MT", "-MQ" -> valueOf(word, rest);
            default -> readByPrefix(word, rest);
        }
    }

    private void readByPrefix(String option, Iterator<String> rest) {
        if (option.startsWith("-Wl,")) {
            passToLinker(files.expandCommas(option.substring("-Wl,".length())));
        } else if (implied.readLinkOption(option) || option.startsWith("--ld-path=")) {
            return;
        } else if (option.startsWith("-B") && !LINKER_B_OPTIONS.contains(option)) {
            addPrefix(option.substring(2));
        } else if (option.startsWith("-x")) {
            forceLanguage(option.substring(2));
        } else if (COMPILER_OPTIONS_WITH_VALUE.contains(option)) {
            compilerOptions.addAll(List.of(option, valueOf(option, rest)));
            if (option.equals(IrOptions.LLVM_OPTION)) {
                ir.addLlvmOption(compilerOptions.getLast());
            }
        } else if (Instrumentation.isAboutLinking(option)) {
            runtimeOptions.add(option);
        } else if (isForCompiler(option) || Instrumentation.isAskedForBy(option)) {
            isInstrumented |= Instrumentation.isAskedForBy(option);
            implied.readCompilerOption(option);
            ir.readCompilerOption(option);
            if (!option.startsWith("-fuse-ld=")) {
                compilerOptions.add(option);
            }
        } else {
            forLinker.add(new Word(option));
        }
    }

    /** As with gcc, the compiler looks there for its programs, and the linker for libraries. */
    private void addPrefix(String prefix) {
        compilerOptions.add("-B" + prefix);
        prefixes.add(Path.of(prefix));
    }

    private static boolean isForCompiler(String option) {
        int equals = option.indexOf('=');
        if (option.equals("-m") || LINKER_LOOKALIKES.contains(equals < 0 ? option : option.substring(0, equals))) {
            return false;
        }
        for (String prefix : COMPILER_PREFIXES) {
            if (option.startsWith(prefix)) {
                return true;
            }
        }
        return COMPILER_OPTIONS.contains(option) || option.equals("-pthread") || option.startsWith("-stdlib=");
    }

    private static @Nullable String whyRefused(String option) {
        if (Invocation.isOnWindows() && Instrumentation.isAskedForBy(option)) {
            return "its runtime must be in the process from its start";
        }
        if (option.startsWith("--sysroot")) {
            return "the program uses the C library of this process";
        }
        if (option.equals("-unwindlib=none") || option.equals("--unwindlib=none")) {
            return "the process has an unwinder";
        }
        int equals = option.indexOf('=');
        return switch (equals < 0 ? option : option.substring(0, equals)) {
            case "-c", "-S", "-E", "-fsyntax-only" -> "Tenon writes no output file";
            case "-specs", "--specs" -> "it changes the link in ways that only gcc knows";
            case "-m16", "-m32", "-mx32" -> "the process is 64-bit";
            case "-nostdlib", "-nostartfiles", "-nolibc" -> "the program is started at main, with the C library";
            case "-p", "-pg", "-fsplit-stack", "-mpc32", "-mpc64" ->
                "it needs start-up code that only the compiler links";
            default -> null;
        };
    }

    private void forceLanguage(String language) {
        forcedLanguage = language.equals("none") ? null : language;
    }

    private void passToLinker(List<String> words) {
        for (String word : words) {
            if (!word.isEmpty()) {
                forLinker.add(new Word(word));
            }
        }
    }

    private static String valueOf(String option, Iterator<String> rest) {
        if (!rest.hasNext()) {
            throw CommandException.missingValue(option);
        }
        return rest.next();
    }
}
