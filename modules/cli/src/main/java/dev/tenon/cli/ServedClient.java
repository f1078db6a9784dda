package dev.tenon.cli;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.link.Caller;
import dev.tenon.core.link.CommandSessions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * One launcher's connection to the server. Whatever the server cannot do exactly as the launcher's own JVM would, it leaves
 * to that, by closing the connection.
 */
final class ServedClient implements Client, Caller.Commands {
    private static final long PATIENCE_MILLIS = 1000;
    private static final List<String> JVM_VARIABLES = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private final InputStream in;
    private final OutputStream out;
    private final Semaphore turns;
    private final CommandSessions.Archives archives;
    private final LastProgram lastProgram;
    private final String place;
    private final List<String> words;
    private final Caller caller;

    /** Held back until the link is known to be the server's, or the user would see them twice. */
    private final ByteArrayOutputStream errors = new ByteArrayOutputStream();

    private boolean hasTurn;
    private boolean isSilent;

    /** The request is that of {@link Message#REQUEST}. */
    ServedClient(
            List<String> request,
            InputStream in,
            OutputStream out,
            Semaphore turns,
            CommandSessions.Archives archives,
            LastProgram lastProgram) {
        this.lastProgram = lastProgram;
        this.in = in;
        this.out = out;
        this.turns = turns;
        this.archives = archives;
        int separator = request.indexOf("--");
        place = request.get(1);
        words = request.subList(3, separator);
        Map<String, String> environment = new HashMap<>();
        for (String variable : request.subList(separator + 1, request.size())) {
            int equals = variable.indexOf('=');
            environment.putIfAbsent(variable.substring(0, Math.max(equals, 0)), variable.substring(equals + 1));
        }
        caller = new Caller(
                Path.of(request.get(2)), environment, new PrintStream(errors, false, StandardCharsets.UTF_8), this);
        for (String word : request.subList(0, separator)) {
            leaveIf(word.indexOf('\ufffd') >= 0 || word.equals("--help") || word.equals("-h"));
        }
        for (String variable : JVM_VARIABLES) {
            leaveIf(!environment.getOrDefault(variable, "").isEmpty());
        }
    }

    private static void leaveIf(boolean condition) {
        if (condition) {
            throw new Caller.NeedsOwnJvm();
        }
    }

    /** A plugin's code belongs in the user's own JVM, and so does LLVM's. */
    void serve() {
        caller.adoptThread();
        try {
            PluginOptions plugins = PluginOptions.parse(words);
            leaveIf(!plugins.sources().isEmpty());
            LinkLine line = DriverParser.parse(plugins.otherWords());
            leaveIf(RunCommand.needsRunningProcess(line, plugins) || SourceCompiler.mayMakeBitcode(line));
            new RunCommand(line, plugins).write(this).close();
        } catch (CommandException | LinkException failure) {
            // What the server's own process lacks, the launcher's may have.
            leaveIf(failure instanceof LinkException link
                    && link.problems().getFirst().kind() == Problem.Kind.HOST_FAILURE);
            Failures.report(failure);
            finish(Message.of(Message.STATUS, List.of()));
        } finally {
            endTurn();
        }
    }

    @Override
    public Session.Builder prepare(Session.Builder builder) {
        try {
            hasTurn = turns.tryAcquire(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        leaveIf(!hasTurn);
        return ((CommandSessions) builder).keepIn(archives).automaticPlugins(false);
    }

    private void endTurn() {
        if (hasTurn) {
            hasTurn = false;
            turns.release();
        }
    }

    @Override
    public Path fileFor(String name) {
        return Client.fileIn(place, name);
    }

    @Override
    public void execute(Path file, List<String> variables) {
        lastProgram.hold(file);
        finish(Message.of(Message.EXECUTE, List.of(file.toString())));
    }

    @Override
    public byte[] run(List<String> command) {
        send(Message.of(Message.COMPILE, command), true);
        try {
            return Message.readFrom(in).bytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            synchronized (this) {
                isSilent = false;
            }
        }
    }

    private synchronized void finish(Message last) {
        if (errors.size() > 0) {
            send(Message.of(Message.ERRORS, List.of(errors.toString(StandardCharsets.UTF_8))), true);
        }
        send(last, true);
    }

    /** Tells the launcher that the server lives, unless that is not listening. */
    synchronized void reassure() {
        if (!isSilent) {
            send(Message.of(Message.WAIT, List.of()), false);
        }
    }

    private synchronized void send(Message message, boolean thenSilent) {
        isSilent = true;
        try {
            message.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        isSilent = thenSilent;
    }
}
