package dev.tenon.cli;

import java.util.List;

/** Shows the command's parsers to the fuzzer. */
public final class CommandLines {
    private CommandLines() {}

    /** Reads a link line as {@code tenon run} would. A refusal is as good as a result. */
    public static void parse(String word) {
        try {
            DriverParser.parse(PluginOptions.parse(List.of(word)).otherWords());
        } catch (CommandException _) {
            // It has a message for the user.
        }
    }
}
