package dev.tenon.cli;

import dev.tenon.core.Inspection;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** {@code tenon inspect}: describes inputs as a linker sees them. */
record InspectCommand(List<Path> files, boolean json) {
    static InspectCommand parse(List<String> words) {
        List<Path> files = new ArrayList<>();
        List<String> errors = new ArrayList<>();
        boolean json = false;
        boolean optionsEnded = false;
        for (String word : words) {
            if (word.isEmpty()) {
                errors.add("an input's name is empty");
            } else if (optionsEnded || !word.startsWith("-")) {
                files.add(Path.of(word));
            } else if (word.equals("--")) {
                optionsEnded = true;
            } else if (word.equals("--json")) {
                json = true;
            } else {
                errors.add("unknown option '" + word + "'");
            }
        }
        if (files.isEmpty()) {
            errors.add("no input files");
        }
        if (!errors.isEmpty()) {
            throw new CommandException(errors);
        }
        return new InspectCommand(files, json);
    }

    /** Describes the files that can be read, and then throws for all the others at once. */
    void run(PrintStream out) {
        run(Inspection::of, out);
    }

    /** The same, with the files as the session's plugins transform them. */
    void run(Session session, PrintStream out) {
        run(file -> Inspection.of(file, session), out);
    }

    private void run(Function<Path, Inspection> reader, PrintStream out) {
        List<Inspection> inspections = new ArrayList<>();
        List<Problem> problems = new ArrayList<>();
        for (Path file : files) {
            try {
                inspections.add(reader.apply(file));
            } catch (LinkException e) {
                problems.addAll(e.problems());
            }
        }
        out.print(json ? InspectionJson.of(inspections) : InspectionText.of(inspections));
        if (!problems.isEmpty()) {
            throw new LinkException(problems, null);
        }
        if (out.checkError()) {
            throw new CommandException("cannot write to standard output");
        }
    }
}
