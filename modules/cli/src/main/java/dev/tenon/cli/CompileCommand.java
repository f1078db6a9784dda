package dev.tenon.cli;

import dev.tenon.core.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** {@code tenon compile}: turns one file of LLVM IR into an object, which a machine with no LLVM can link. */
record CompileCommand(Path input, Path output, IrSettings settings) {
    static CompileCommand parse(List<String> words) {
        IrOptions options = new IrOptions();
        List<String> inputs = new ArrayList<>();
        List<String> errors = new ArrayList<>();
        String output = "";
        for (Iterator<String> rest = ResponseFiles.expand(words).iterator(); rest.hasNext(); ) {
            String word = rest.next();
            try {
                if (!word.startsWith("-")) {
                    inputs.add(word);
                } else if (word.startsWith("-o")) {
                    output = word.equals("-o") && rest.hasNext() ? rest.next() : word.substring(2);
                } else if (word.equals(IrOptions.LLVM_OPTION)) {
                    if (!rest.hasNext()) {
                        throw CommandException.missingValue(word);
                    }
                    options.addLlvmOption(rest.next());
                } else if (!options.readCompilerOption(word) && !options.readLinkerOption(word)) {
                    errors.add("unknown option '" + word + "'");
                }
            } catch (CommandException e) {
                errors.addAll(e.messages());
            }
        }
        if (inputs.size() != 1) {
            errors.add("'tenon compile' takes one input file, not " + inputs.size());
        }
        if (output.isEmpty()) {
            errors.add("no output file: name one with -o");
        }
        if (!errors.isEmpty()) {
            throw new CommandException(errors);
        }
        return new CompileCommand(Path.of(inputs.getFirst()), Path.of(output), options.settings());
    }

    /** The output is not touched unless the input compiles. */
    void run(PluginOptions plugins) {
        byte[] ir = readInput();
        try (Session session = plugins.open(settings.applyTo(Session.builder()))) {
            if (Files.exists(output) && Files.isSameFile(input, output)) {
                throw new CommandException(output + " is both the input and the output");
            }
            Files.write(output, session.compile(input.toString(), ir));
        } catch (IOException e) {
            throw new CommandException("cannot write " + output, e);
        }
    }

    private byte[] readInput() {
        try {
            return WholeFiles.read(input);
        } catch (IOException e) {
            throw new CommandException("cannot read " + input, e);
        }
    }
}
