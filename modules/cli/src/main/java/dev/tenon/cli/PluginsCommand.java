package dev.tenon.cli;

import dev.tenon.core.Plugins;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import java.io.PrintStream;
import java.util.List;

/** {@code tenon plugins}: lists the plugins that the same options give any other subcommand. */
final class PluginsCommand {
    private PluginsCommand() {}

    static void run(List<String> words, PluginOptions plugins, PrintStream out) {
        if (!words.isEmpty()) {
            throw new CommandException("unexpected '" + words.getFirst() + "': name a plugin with --plugin");
        }
        try (Session session = plugins.open(Session.builder())) {
            List<Plugins.Entry> entries = session.plugins().list();
            int width = entries.stream().mapToInt(entry -> entry.id().length()).reduce(2, Math::max);
            String row = "%-5s  %-" + width + "s  %s%n";
            out.printf(row, "ORDER", "ID", "ORIGIN");
            int order = 0;
            for (Plugins.Entry entry : entries) {
                String place = entry.active() ? Integer.toString(++order) : "-";
                out.printf(row, place, entry.id(), Problem.printable(entry.origin()));
            }
        }
        if (out.checkError()) {
            throw new CommandException("cannot write to standard output");
        }
    }
}
