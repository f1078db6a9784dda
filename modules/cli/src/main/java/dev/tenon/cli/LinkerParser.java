package dev.tenon.cli;

import dev.tenon.cli.InputModes.Switch;
import dev.tenon.core.InputOption;
import dev.tenon.core.link.Caller;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads arguments as GNU ld does: a long option has one dash or two, and its value follows a space or an equals sign. */
final class LinkerParser {
    /** The process has its C library already, so not even {@code -static} takes these from archives. */
    private static final Set<String> PARTS_OF_LIBC = Set.of("c", "m", "mvec", "pthread", "dl", "rt", "util", "resolv");

    private static final int MAX_RUN_PATH = 256 << 10;

    private final boolean staticLibraries;
    private final boolean staticCxx;
    private final IrOptions ir;
    private final List<String> errors;
    private final List<Input> inputs = new ArrayList<>();
    private final List<Path> searchPath = new ArrayList<>();
    private final List<Path> runPath = new ArrayList<>();
    private final List<String> required = new ArrayList<>();
    private final List<String> wrapped = new ArrayList<>();
    /** Options that apply to every input, wherever they stand. */
    private final List<InputOption> everywhere = new ArrayList<>();

    private InputModes modes = new InputModes();
    private @Nullable String programName;
    private @Nullable Path mapFile;
    private @Nullable List<InputOption> openMp;
    private long runPathBytes;
    private boolean defaultLibraries;
    private boolean gcSections;
    private boolean lowAddresses;
    private boolean watch;
    private boolean stats;
    private boolean allowDuplicates;
    private boolean dependentLibraries = true;
    private boolean printMap;
    private boolean printWhy;

    LinkerParser(boolean staticLibraries, boolean staticCxx, IrOptions ir, List<String> earlierErrors) {
        this.staticLibraries = staticLibraries;
        this.staticCxx = staticCxx;
        this.ir = ir;
        this.errors = new ArrayList<>(earlierErrors);
    }

    void read(List<Word> words) {
        for (Iterator<Word> rest = words.iterator(); rest.hasNext(); ) {
            Word word = rest.next();
            try {
                if (!word.text().startsWith("-")) {
                    addFile(word);
                } else if (!readLongOption(word.text(), rest)) {
                    readShortOption(word.text(), rest);
                }
            } catch (CommandException e) {
                errors.addAll(e.messages());
            }
        }
    }

    /** Reads what the driver adds for an {@link Instrumentation}, which gives the program no name. */
    void readRuntime(List<Word> words) {
        String name = programName;
        read(words);
        programName = name;
    }

    /** Reads what the driver appends. It is no input of the user's, and a switch left on does not apply to it. */
    void readImplied(ImpliedLibraries implied, List<Path> prefixes) {
        searchPath.addAll(prefixes);
        defaultLibraries = implied.hasDefaults();
        if (programName != null) {
            modes = new InputModes();
            for (String name : implied.names()) {
                addLibrary(name);
            }
            openMp = implied.needsOpenMp() ? modes.options(staticLibraries) : null;
        }
    }

    LinkLine finish(List<String> compilerOptions) {
        if (!errors.isEmpty()) {
            throw new CommandException(errors);
        }
        if (programName == null) {
            throw new CommandException("no input files");
        }
        for (int i = 0; !everywhere.isEmpty() && i < inputs.size(); i++) {
            inputs.set(i, withOptionsForAll(inputs.get(i)));
        }
        Report report = new Report(printWhy, printMap, mapFile);
        return new LinkLine(
                programName,
                inputs,
                compilerOptions,
                searchPath,
                runPath,
                required,
                wrapped,
                openMp,
                defaultLibraries,
                gcSections,
                lowAddresses,
                allowDuplicates,
                dependentLibraries,
                everywhere.contains(InputOption.LAZY),
                watch,
                stats,
                ir.settings(),
                report);
    }

    private Input withOptionsForAll(Input input) {
        List<InputOption> all = new ArrayList<>(everywhere);
        if (input instanceof Input.File(String path, List<InputOption> options)) {
            all.addAll(options);
            return new Input.File(path, all);
        } else if (input instanceof Input.NamedLibrary(String name, List<InputOption> options)) {
            all.addAll(options);
            return new Input.NamedLibrary(name, all);
        } else if (input instanceof Input.Source(String path, String language, List<InputOption> options)) {
            all.addAll(options);
            return new Input.Source(path, language, all);
        }
        return input;
    }

    private boolean readLongOption(String option, Iterator<Word> rest) {
        // These need both dashes: -lazy names a library.
        if (option.equals("--lazy")) {
            everywhere.add(InputOption.LAZY);
            return true;
        } else if (option.equals("--watch")) {
            watch = true;
            return true;
        } else if (option.equals("--stats")) {
            stats = true;
            return true;
        }
        String spelled = option.substring(option.startsWith("--") ? 2 : 1);
        if (readFlag(spelled) || ir.readLinkerOption(option)) {
            return true;
        }
        String name = withoutValue(spelled);
        switch (name) {
            case "library" -> addLibrary(longValue(option, rest));
            case "library-path" -> searchPath.add(Path.of(longValue(option, rest)));
            case "force_load" -> {
                String archive = longValue(option, rest);
                add(archive, new Input.File(archive, List.of(InputOption.WHOLE_ARCHIVE)));
            }
            case "framework" -> {
                String framework = longValue(option, rest);
                addLibrary(":" + framework + ".framework/" + framework);
            }
            case "arch" -> checkMachine("-arch", longValue(option, rest), "x86_64", "arm64");
            case "rpath" -> addRunPath(longValue(option, rest));
            case "undefined" -> required.add(longValue(option, rest));
            case "wrap" -> wrapped.add(longValue(option, rest));
            case "defsym" -> inputs.add(Defsym.parse(longValue(option, rest)));
            case "plugin-opt" -> ir.readPluginOption(longValue(option, rest));
            case "Map" -> mapFile = Path.of(longValue(option, rest));
            default -> {
                refuseIfUnsupported(option, name);
                if (!InertOptions.takesValue(name)) {
                    return InertOptions.isFlag(name);
                }
                longValue(option, rest);
            }
        }
        return true;
    }

    private boolean readFlag(String name) {
        switch (name) {
            case "whole-archive" -> modes.set(Switch.WHOLE_ARCHIVE, true);
            case "no-whole-archive" -> modes.set(Switch.WHOLE_ARCHIVE, false);
            case "all_load" -> everywhere.add(InputOption.WHOLE_ARCHIVE);
            case "ObjC" -> everywhere.add(InputOption.OBJECTIVE_C);
            case "as-needed" -> modes.set(Switch.AS_NEEDED, true);
            case "no-as-needed" -> modes.set(Switch.AS_NEEDED, false);
            case "Bstatic", "static", "dn", "non_shared" -> modes.set(Switch.STATIC, true);
            case "Bdynamic", "dy", "call_shared" -> modes.set(Switch.STATIC, false);
            case "push-state" -> modes.push();
            case "pop-state" -> modes.pop();
            case "start-group", "(" -> modes.startGroup();
            case "end-group", ")" -> modes.endGroup();
            case "start-lib" -> modes.startLib();
            case "end-lib" -> modes.endLib();
            case "gc-sections", "dead_strip" -> gcSections = true;
            case "no-gc-sections" -> gcSections = false;
            case "no-pie", "nopie" -> lowAddresses = true;
            case "pie", "pic-executable" -> lowAddresses = false;
            case "allow-multiple-definition" -> allowDuplicates = true;
            case "dependent-libraries" -> dependentLibraries = true;
            case "no-dependent-libraries" -> dependentLibraries = false;
            case "map", "print-map", "M" -> printMap = true;
            case "why" -> printWhy = true;
            default -> {
                return false;
            }
        }
        return true;
    }

    private void readShortOption(String option, Iterator<Word> rest) {
        String letter = option.substring(1, Math.min(option.length(), 2));
        switch (letter) {
            case "l" -> addLibrary(shortValue(option, rest));
            case "L", "F" -> searchPath.add(Path.of(shortValue(option, rest)));
            case "R" -> addRunPath(shortValue(option, rest));
            case "u" -> required.add(shortValue(option, rest));
            case "z" -> readKeyword(shortValue(option, rest));
            case "m" -> checkMachine("-m", shortValue(option, rest), "elf_x86_64", "aarch64linux");
            case "o", "O" -> shortValue(option, rest);
            default -> {
                if (letter.equals("T")) {
                    refuseIfUnsupported(option, letter);
                }
                throw new CommandException("unknown option '" + option + "'");
            }
        }
    }

    private void readKeyword(String keyword) {
        if (keyword.equals("muldefs")) {
            allowDuplicates = true;
        } else if (keyword.equals("execstack")) {
            throw CommandException.unsupported("-z execstack", "no memory is both writable and executable");
        } else if (!InertOptions.isZKeyword(withoutValue(keyword))) {
            throw new CommandException("unknown option '-z " + keyword + "'");
        }
    }

    private static void checkMachine(String option, String named, String x86, String arm) {
        if (!named.equals(System.getProperty("os.arch").equals("aarch64") ? arm : x86)) {
            throw CommandException.unsupported(option + " " + named, "code is linked for this process");
        }
    }

    private static void refuseIfUnsupported(String option, String name) {
        String reason = InertOptions.whyRefused(name);
        if (reason != null) {
            throw CommandException.unsupported(option, reason);
        }
    }

    private void addFile(Word file) {
        if (file.text().isEmpty()) {
            throw new CommandException("an input's name is empty");
        }
        String language = file.language();
        add(
                file.text(),
                language == null
                        ? new Input.File(file.text(), modes.options(false))
                        : new Input.Source(file.text(), language, modes.options(false)));
    }

    private void addLibrary(String name) {
        boolean isCxx = name.equals("stdc++") || name.equals("c++");
        List<InputOption> options = modes.options(staticLibraries || (staticCxx && isCxx));
        if (staticLibraries && PARTS_OF_LIBC.contains(name)) {
            options.remove(InputOption.STATIC); // Also after -Bstatic, where rustc names them for a static program.
        }
        add(name.startsWith(":") ? name.substring(1) : "lib" + name, new Input.NamedLibrary(name, options));
    }

    private void add(String name, Input input) {
        if (programName == null) {
            programName = name;
        }
        inputs.add(input);
    }

    private void addRunPath(String folders) {
        // There is no executable whose folder $ORIGIN could be; cc would have written it here.
        String origin = Caller.current().resolve(Path.of("")).toAbsolutePath().toString();
        runPathBytes += folders.length();
        if (runPathBytes > MAX_RUN_PATH) {
            throw new CommandException("the run path has too many bytes: the limit is " + MAX_RUN_PATH);
        }
        runPath.addAll(splitFolders(folders.replace("${ORIGIN}", "$ORIGIN").replace("$ORIGIN", origin)));
    }

    /** Splits at colons. An empty entry is the current folder. */
    static List<Path> splitFolders(String folders) {
        List<Path> paths = new ArrayList<>();
        for (String folder : folders.split(File.pathSeparator, -1)) {
            paths.add(Path.of(folder.isEmpty() ? "." : folder));
        }
        return paths;
    }

    private static String withoutValue(String option) {
        int equals = option.indexOf('=');
        return equals < 0 ? option : option.substring(0, equals);
    }

    private static String longValue(String option, Iterator<Word> rest) {
        int equals = option.indexOf('=');
        return nonEmpty(option, equals < 0 ? next(rest) : option.substring(equals + 1));
    }

    private static String shortValue(String option, Iterator<Word> rest) {
        return nonEmpty(option, option.length() == 2 ? next(rest) : option.substring(2));
    }

    private static String next(Iterator<Word> rest) {
        return rest.hasNext() ? rest.next().text() : "";
    }

    private static String nonEmpty(String option, String value) {
        if (value.isEmpty()) {
            throw CommandException.missingValue(option);
        }
        return value;
    }
}
