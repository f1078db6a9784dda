package dev.tenon.cli;

import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * The options that every subcommand has: {@code --plugin}, {@code -v} and {@code -vv}.
 *
 * @param otherWords the rest of the line, with response files expanded
 */
record PluginOptions(List<PluginSource> sources, boolean onlyLog, List<String> otherWords) {
    private static final String OPTION = "--plugin";
    private static final String LOG = "log4j";

    static PluginOptions parse(List<String> words) {
        List<PluginSource> sources = new ArrayList<>();
        List<String> others = new ArrayList<>();
        int verbosity = 0;
        boolean logs = false;
        for (Iterator<String> rest = ResponseFiles.expand(words).iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (word.equals("-v") || word.equals("-vv")) {
                verbosity += word.length() - 1;
            } else if (word.equals(OPTION) || word.startsWith(OPTION + "=")) {
                String value =
                        !word.equals(OPTION) ? word.substring(OPTION.length() + 1) : rest.hasNext() ? rest.next() : "";
                if (value.equals(LOG) || value.equals(LOG + "=")) {
                    logs = true; // It needs a level, since the image has no provider for it to log through.
                } else {
                    sources.add(sourceOf(value));
                }
            } else {
                others.add(word);
                if (DriverParser.takesValue(word) && rest.hasNext()) {
                    others.add(rest.next());
                }
            }
        }
        boolean onlyLog = sources.isEmpty();
        if (logs || verbosity > 0) {
            sources.add(PluginSource.builtIn(LOG).withArgument(verbosity < 2 ? "info" : "debug"));
        }
        return new PluginOptions(sources, onlyLog, others);
    }

    /** An id has neither a dot nor a slash. The argument follows the first equals sign. */
    private static PluginSource sourceOf(String value) {
        int equals = value.indexOf('=');
        String name = equals < 0 ? value : value.substring(0, equals);
        if (name.isEmpty()) {
            throw CommandException.missingValue(OPTION);
        }
        PluginSource source = name.contains(".") || name.contains("/") || name.contains(File.separator)
                ? PluginSource.file(Path.of(name))
                : PluginSource.builtIn(name);
        return equals < 0 ? source : source.withArgument(value.substring(equals + 1));
    }

    /** The one way in which a subcommand opens its session. */
    Session open(Session.Builder builder) {
        for (PluginSource source : sources) {
            builder.plugin(source);
        }
        return builder.open();
    }
}
