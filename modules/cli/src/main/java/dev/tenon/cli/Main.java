package dev.tenon.cli;

import dev.tenon.core.Session;
import dev.tenon.core.link.CommandSessions;
import dev.tenon.core.link.Executable;
import java.util.ArrayList;
import java.util.List;

/** Chooses the subcommand, and turns every failure into a message and a status. */
public final class Main {
    /** As for env and timeout, a status that programs rarely use themselves. */
    static final int FAILURE = 125;

    private static final List<String> SUBCOMMANDS = List.of("run", "link", "inspect", "compile", "plugins");

    private Main() {}

    /** Runs the command, and ends the process. */
    public static void main(String[] arguments) {
        int status = FAILURE;
        try {
            status = dispatch(List.of(arguments));
        } catch (RuntimeException | Error e) {
            Failures.report(e);
        }
        System.exit(status);
    }

    private static int dispatch(List<String> arguments) {
        String subcommand = arguments.isEmpty() ? "" : arguments.getFirst();
        if (subcommand.equals(ServerCommand.SERVE)) {
            new ServerCommand().serve(Long.parseLong(arguments.getLast()));
            return 0;
        } else if (subcommand.equals("server") && !arguments.contains("--help") && !arguments.contains("-h")) {
            return new ServerCommand().run(arguments.subList(1, arguments.size()));
        } else if (!SUBCOMMANDS.contains(subcommand)) {
            return Usage.answer(arguments);
        }
        int separator = arguments.indexOf("--");
        List<String> words = arguments.subList(1, separator < 0 ? arguments.size() : separator);
        if (words.contains("--help") || words.equals(List.of("-h"))) {
            return Usage.answer(List.of(subcommand, "--help"));
        }
        PluginOptions plugins = PluginOptions.parse(words);
        List<String> fromSeparator = arguments.subList(1 + words.size(), arguments.size());
        List<String> allWords = new ArrayList<>(plugins.otherWords());
        allWords.addAll(fromSeparator);
        switch (subcommand) {
            case "run" ->
                new RunCommand(DriverParser.parse(plugins.otherWords()), plugins)
                        .run(fromSeparator.subList(Math.min(1, fromSeparator.size()), fromSeparator.size()));
            case "link" -> link(DriverParser.parse(plugins.otherWords()), plugins, !fromSeparator.isEmpty());
            case "inspect" -> inspect(InspectCommand.parse(allWords), plugins);
            case "plugins" -> PluginsCommand.run(allWords, plugins, System.out);
            default -> CompileCommand.parse(allWords).run(plugins);
        }
        return 0;
    }

    private static void link(LinkLine line, PluginOptions plugins, boolean hasArguments) {
        refuseIf(line.lazy(), "--lazy");
        refuseIf(line.watch(), "--watch");
        refuseIf(line.stats(), "--stats");
        refuseIf(hasArguments, "--");
        Linking linking = new Linking(line);
        if (plugins.onlyLog() && !Invocation.isOnWindows()) {
            try {
                check(linking, line, plugins, CommandSessions.writing(new Executable(null)));
                return;
            } catch (Executable.OtherFormat _) {
                // It is checked as it would run.
            }
        }
        check(linking, line, plugins, Session.builder());
    }

    private static void check(Linking linking, LinkLine line, PluginOptions plugins, Session.Builder builder) {
        try (Session session = plugins.open(line.ir().applyTo(builder))) {
            line.report().write(linking.addTo(session).check(), System.out);
        }
    }

    private static void refuseIf(boolean given, String option) {
        if (given) {
            throw new CommandException(option + " is for 'tenon run', not 'tenon link'");
        }
    }

    /** Reading needs no session, nor a host that could have one, so it is opened only for plugins that are named. */
    private static void inspect(InspectCommand command, PluginOptions plugins) {
        if (plugins.sources().isEmpty()) {
            command.run(System.out);
            return;
        }
        try (Session session = plugins.open(Session.builder())) {
            command.run(session, System.out);
        }
    }
}
