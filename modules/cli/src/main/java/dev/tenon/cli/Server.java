package dev.tenon.cli;

import dev.tenon.core.Session;
import dev.tenon.core.link.CommandSessions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The warm linker: a JVM that writes the executables of its user's {@code tenon run}. */
final class Server {
    /** Well within the launcher's patience. */
    private static final long TICK_MILLIS = 400;

    /** After this long without work, the heap is given back. */
    private static final long RESTING_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final long KEPT_BYTES =
            Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4);

    private final Path socket;
    private final String standing;
    private final long idleNanos;
    private final CommandSessions.Archives archives = ((CommandSessions) Session.builder()).newArchives(KEPT_BYTES);
    private final Semaphore turns =
            new Semaphore(Math.max(2, Runtime.getRuntime().availableProcessors()), true);
    private final Set<ServedClient> clients = ConcurrentHashMap.newKeySet();
    private final LastProgram lastProgram = new LastProgram();
    private final AtomicLong links = new AtomicLong();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile long lastUse = System.nanoTime();

    /** The standing is the launcher's word for the build, the user and the view of files that a client must share. */
    Server(Path socket, String standing, long idleSeconds) {
        this.socket = socket;
        this.standing = standing;
        idleNanos = TimeUnit.SECONDS.toNanos(idleSeconds);
    }

    /** Closes standard output and error once it is ready. Returns at once if there is another server. */
    void run() throws IOException, InterruptedException {
        try (FileChannel lock = FileChannel.open(lockFile(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            if (lock.tryLock() == null) {
                return;
            }
            Files.deleteIfExists(socket);
            listener.bind(UnixDomainSocketAddress.of(socket), 1024);
            Object identity = identityOfSocket();
            threads.execute(() -> accept(listener));
            threads.execute(this::warmUp);
            long rested = 0;
            while ((!clients.isEmpty() || System.nanoTime() - lastUse < idleNanos)
                    && Objects.equals(identity, identityOfSocket())) {
                Thread.sleep(TICK_MILLIS);
                reassureClients();
                lastProgram.release();
                if (clients.isEmpty() && System.nanoTime() - lastUse > RESTING_NANOS && rested != lastUse) {
                    rested = lastUse;
                    System.gc();
                }
            }
            if (Objects.equals(identity, identityOfSocket())) {
                end();
            }
        }
    }

    private Path lockFile() {
        return Path.of(socket + ".lock");
    }

    /** Null once somebody has removed it, as the system does when its user logs out. */
    private @Nullable Object identityOfSocket() {
        try {
            return Files.readAttributes(socket, BasicFileAttributes.class).fileKey();
        } catch (IOException _) {
            return null;
        }
    }

    private void warmUp() {
        try {
            WarmUp.run(socket, standing);
        } catch (IOException e) {
            System.err.println("tenon: the server starts cold: " + e);
        }
        links.set(0);
        System.out.close();
        System.err.close();
    }

    private void reassureClients() {
        for (ServedClient client : clients) {
            try {
                client.reassure();
            } catch (UncheckedIOException _) {
                // It has gone.
            }
        }
    }

    private void accept(ServerSocketChannel listener) {
        while (listener.isOpen()) {
            try {
                SocketChannel connection = listener.accept();
                threads.execute(() -> answer(connection));
            } catch (IOException | OutOfMemoryError _) {
                LockSupport.parkNanos(
                        TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS)); // Its clients link by themselves meanwhile.
            }
        }
    }

    private void answer(SocketChannel connection) {
        try (connection) {
            InputStream in = Channels.newInputStream(connection);
            OutputStream out = Channels.newOutputStream(connection);
            Message message = Message.readFrom(in);
            List<String> strings = message.strings();
            boolean isOwn = !strings.isEmpty() && strings.getFirst().equals(standing);
            if (message.kind() == Message.REQUEST && isOwn) {
                threads.execute(lastProgram::release);
                serve(new ServedClient(strings, in, out, turns, archives, lastProgram));
            } else if (message.kind() != Message.REQUEST) {
                Message.of(Message.STATUS, List.of(standing, describe())).writeTo(out);
                if (message.kind() == Message.STOP) {
                    end();
                }
            }
        } catch (IOException | RuntimeException | VirtualMachineError _) {
            // The launcher links by itself, and so reports whatever is the link's fault.
        }
    }

    private void serve(ServedClient client) {
        clients.add(client);
        try {
            client.serve();
            links.incrementAndGet();
        } finally {
            lastUse = System.nanoTime();
            clients.remove(client);
        }
    }

    private String describe() {
        return "process %d, %d links, %d of %d MiB of archives kept"
                .formatted(ProcessHandle.current().pid(), links.get(), archives.bytes() >> 20, KEPT_BYTES >> 20);
    }

    /** The launchers that it is serving link by themselves. */
    private void end() throws IOException {
        Files.deleteIfExists(socket);
        Files.deleteIfExists(lockFile());
        Runtime.getRuntime().halt(0);
    }
}
