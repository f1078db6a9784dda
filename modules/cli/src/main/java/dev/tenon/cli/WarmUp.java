package dev.tenon.cli;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Has a server link a small program and a large one, as launchers would, until the JVM has compiled what they need. */
final class WarmUp {
    private static final long NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int SMALL_FOR_EACH_LARGE = 20;

    private WarmUp() {}

    static void run(Path socket, String standing) throws IOException {
        String program =
                Path.of(System.getProperty("java.home"), "lib", "training.o").toString();
        List<String> small = List.of(program, "-lm");
        // Where there is no such archive, this one is an error.
        List<String> large =
                List.of(program, "-u", "_ZNSt6localeC1EPKc", "-u", "_ZNSt8ios_base4InitC1Ev", "-l:libstdc++.a", "-lm");
        Path file = Path.of(socket + ".training");
        try {
            for (long start = System.nanoTime(), round = 0; System.nanoTime() - start < NANOS; round++) {
                List<String> request = new ArrayList<>(List.of(standing, file.toString(), "/"));
                request.addAll(round % SMALL_FOR_EACH_LARGE == 1 ? large : small);
                request.add("--");
                Files.deleteIfExists(file);
                try (SocketChannel server = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
                    Message.of(Message.REQUEST, request).writeTo(Channels.newOutputStream(server));
                    var _ = Channels.newInputStream(server).readAllBytes();
                }
            }
        } finally {
            Files.deleteIfExists(file);
        }
    }
}
