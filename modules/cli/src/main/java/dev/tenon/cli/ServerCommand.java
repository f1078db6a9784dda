package dev.tenon.cli;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** {@code tenon server start}, {@code stop} and {@code status}. The launcher says where the socket is. */
final class ServerCommand {
    /** The subcommand that is the server itself. */
    static final String SERVE = "serve clients";

    private static final String IDLE = "--idle=";
    private static final long IDLE_SECONDS = 3600;
    private static final long PATIENCE_SECONDS = 5;
    private static final int NOT_RUNNING = 1;

    private final Path socket;
    private final String standing = System.getProperty("tenon.standing", "");

    ServerCommand() {
        String path = System.getProperty("tenon.socket");
        if (path == null) {
            throw new CommandException("the server needs Linux, and the image's bin/tenon");
        }
        socket = Path.of(path);
    }

    /** Returns the command's status. */
    int run(List<String> words) {
        String action = words.isEmpty() ? "" : words.getFirst();
        try {
            if (action.equals("start") && words.size() <= 2) {
                start(words.size() == 1 ? IDLE_SECONDS : secondsIn(words.getLast()));
            } else if (words.equals(List.of("stop"))) {
                System.out.println(ask(Message.STOP) == null ? "no server is running" : "the server has stopped");
            } else if (words.equals(List.of("status"))) {
                return status();
            } else {
                throw new CommandException("'tenon server' takes start, stop or status");
            }
            return 0;
        } catch (IOException e) {
            throw new CommandException(
                    "cannot " + (action.equals("status") ? "ask" : action) + " the server at " + socket, e);
        }
    }

    void serve(long idleSeconds) {
        try {
            new Server(socket, standing, idleSeconds).run();
        } catch (IOException e) {
            throw new CommandException("cannot listen at " + socket, e);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private static long secondsIn(String option) {
        if (!option.matches(IDLE + "[1-9][0-9]{0,8}")) {
            throw new CommandException("'tenon server start' takes only " + IDLE + "SECONDS, not '" + option + "'");
        }
        return Long.parseLong(option.substring(IDLE.length()));
    }

    private int status() throws IOException {
        List<String> answer = ask(Message.QUESTION);
        if (answer == null) {
            System.out.println("no server is running");
            return NOT_RUNNING;
        }
        boolean serves = answer.getFirst().equals(standing);
        System.out.println((serves
                        ? "the server is running: "
                        : "a server of another build, or with other permissions, is running: ")
                + answer.getLast());
        return serves ? 0 : NOT_RUNNING;
    }

    /** One that would not serve this user's commands is replaced. */
    private void start(long idleSeconds) throws IOException {
        if (socket.toString().isEmpty()) {
            throw new CommandException(
                    "there is no private folder for the server: $XDG_RUNTIME_DIR/tenon, or without that variable /tmp/tenon-UID, must be yours alone");
        }
        List<String> running = ask(Message.QUESTION);
        if (running == null || !running.getFirst().equals(standing)) {
            var _ = ask(Message.STOP);
            ProcessBuilder builder = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "tenon")
                                    .toString(),
                            SERVE,
                            Long.toString(idleSeconds))
                    .directory(new File("/"))
                    .redirectInput(new File("/dev/null"))
                    .redirectErrorStream(true);
            Invocation.undoLauncher(builder.environment());
            try (InputStream untilReady = builder.start().getInputStream()) {
                untilReady.transferTo(System.err);
            }
        }
        if (status() != 0) {
            throw new CommandException("the server did not start");
        }
    }

    /** The server's standing and its description; null if there is none. One that is to stop has done so by then. */
    private @Nullable List<String> ask(char kind) throws IOException {
        if (socket.toString().isEmpty() || !Files.exists(socket)) {
            return null;
        }
        try (SocketChannel server = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            Thread asker = Thread.currentThread();
            CompletableFuture<@Nullable Void> answered = new CompletableFuture<>();
            var _ = answered.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).whenComplete((_, late) -> {
                if (late != null) {
                    asker.interrupt();
                }
            });
            Message.of(kind, List.of()).writeTo(Channels.newOutputStream(server));
            InputStream in = Channels.newInputStream(server);
            List<String> answer = Message.readFrom(in).strings();
            var _ = in.read();
            answered.complete(null);
            return answer;
        } catch (ConnectException _) {
            return null; // It has died, and left its socket.
        } catch (ClosedByInterruptException _) {
            throw new IOException("it does not answer");
        }
    }
}
