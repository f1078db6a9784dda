package dev.tenon.cli;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.core.link.CommandSessions;
import dev.tenon.core.link.Executable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * {@code tenon run}. An ELF program is written to a file, which the launcher starts. One that Java must link into a running
 * process gets an executor instead, which the launcher becomes; and on Windows it runs in the JVM.
 */
final class RunCommand {
    private final LinkLine line;
    private final PluginOptions plugins;
    private final Stats stats = new Stats();
    private final Linking linking;

    /** Compiles the sources. */
    RunCommand(LinkLine line, PluginOptions plugins) {
        if (line.report().isWanted()) {
            throw new CommandException("a map (--map, -M, -Map) and --why come from 'tenon link', not 'tenon run'");
        }
        this.line = line;
        this.plugins = plugins;
        linking = new Linking(line);
        stats.endStep("compile sources");
    }

    static boolean needsRunningProcess(LinkLine line, PluginOptions plugins) {
        return line.lazy() || line.watch() || !plugins.onlyLog();
    }

    /** Ends the JVM, unless it throws. */
    void run(List<String> arguments) {
        OwnLauncher launcher = OwnLauncher.find();
        if (launcher == null) {
            List<byte[]> argv = new ArrayList<>(List.of(line.programName().getBytes(StandardCharsets.UTF_8)));
            argv.addAll(Invocation.lastArguments(arguments));
            runIn(Session.builder().ownProcess(argv, Invocation.environment()));
        } else if (needsRunningProcess(line, plugins)) {
            runIn(CommandSessions.handingOver(
                    launcher.asExecutor(line.programName(), threadLocalBytes(), !plugins.onlyLog())));
        } else {
            try {
                var _ = write(launcher);
                Runtime.getRuntime().halt(0);
            } catch (Executable.OtherFormat _) {
                runIn(CommandSessions.handingOver(launcher.asExecutor(line.programName(), 0, false)));
            }
        }
    }

    /** Has the client start the program, and leaves closing the session to the caller. */
    Session write(Client client) {
        Path file = client.fileFor(line.programName());
        Session session = open(client.prepare(CommandSessions.writing(new Executable(file))));
        try {
            add(session).runMain();
            if (line.stats()) {
                stats.print("write the executable");
            }
            client.execute(file, List.of());
            return session;
        } catch (RuntimeException | Error e) {
            session.close();
            throw e;
        }
    }

    /** A process's static TLS is fixed when it starts, so the inputs are first read for that alone. */
    private long threadLocalBytes() {
        Executable survey = new Executable(null);
        try (Session session = line.ir()
                .applyTo(CommandSessions.writing(survey))
                .automaticPlugins(false)
                .open()) {
            linking.surveyIn(session);
        } catch (Executable.OtherFormat | LinkException _) {
            // It needs none, or the link will say what is wrong.
        }
        return survey.threadLocalBytes();
    }

    private void runIn(Session.Builder builder) {
        stats.printBeforeMain();
        try (Session session = open(builder)) {
            Library program = add(session);
            if (line.watch()) {
                new Watcher(program, linking.watched()).start();
            }
            if (!Invocation.isOnWindows()) {
                leaveStreams();
            }
            program.runMain();
        }
    }

    /** Whoever is at the other end of a pipe is to notice when the program closes it. */
    private void leaveStreams() {
        try {
            System.in.close();
        } catch (IOException e) {
            throw new CommandException("cannot close standard input", e);
        }
        if (plugins.onlyLog()) {
            System.out.close();
        }
    }

    private Session open(Session.Builder builder) {
        line.ir().applyTo(builder);
        Session session = plugins.open(line.stats() ? builder.plugin(PluginSource.of(stats)) : builder);
        stats.endStep("open a session");
        return session;
    }

    private Library add(Session session) {
        Library program = linking.addTo(session);
        stats.endStep("read inputs, search archives");
        return program;
    }
}
