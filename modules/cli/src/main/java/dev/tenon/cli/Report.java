package dev.tenon.cli;

import static dev.tenon.core.Problem.printable;

import dev.tenon.core.LinkedUnit;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code tenon link} tells about a link that succeeded. */
record Report(boolean printWhy, boolean printMap, @Nullable Path mapFile) {
    boolean isWanted() {
        return printWhy || printMap || mapFile != null;
    }

    void write(List<LinkedUnit> units, PrintStream out) {
        if (printWhy) {
            out.print(reasons(units));
        }
        if (printMap) {
            out.print(map(units));
        }
        if (out.checkError()) {
            throw new CommandException("cannot write to standard output");
        }
        if (mapFile != null) {
            try {
                Files.writeString(mapFile, map(units));
            } catch (IOException e) {
                throw new CommandException("cannot write " + mapFile, e);
            }
        }
    }

    private static String reasons(List<LinkedUnit> units) {
        StringBuilder text = new StringBuilder();
        for (LinkedUnit unit : units) {
            if (!unit.reason().isEmpty()) {
                text.append(printable(unit.name() + ": " + unit.reason())).append('\n');
            }
        }
        return text.toString();
    }

    private static String map(List<LinkedUnit> units) {
        StringBuilder text = new StringBuilder();
        for (LinkedUnit unit : units) {
            text.append(printable(unit.name())).append('\n');
            for (LinkedUnit.Section section : unit.sections()) {
                text.append("  %016x %8x %s\n".formatted(section.address(), section.size(), printable(section.name())));
                for (String symbol : section.symbols()) {
                    text.repeat(' ', 30).append(printable(symbol)).append('\n');
                }
            }
        }
        return text.toString();
    }
}
