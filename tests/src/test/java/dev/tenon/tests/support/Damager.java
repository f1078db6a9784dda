package dev.tenon.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Damages a file that defines run and other, and prints each round, which is its own seed, that ends neither in a result nor in a LinkException. */
public final class Damager {
    private static final long[] EXTREMES = {
        0, 1, -1, 0x7fffffffL, 0x80000000L, 0xffffffffL, Long.MAX_VALUE, Long.MIN_VALUE
    };

    private Damager() {}

    public static void main(String[] arguments) throws IOException {
        byte[] whole = Files.readAllBytes(Path.of(arguments[0]));
        try (Session session = Session.open()) {
            check(session, whole);
            for (int round = 0; round < Integer.parseInt(arguments[1]); round++) {
                try {
                    check(session, damage(whole, new SplittableRandom(round)));
                } catch (LinkException e) {
                    assertThat(e.problems()).isNotEmpty();
                } catch (RuntimeException | Error e) {
                    System.out.println("round " + round + ": " + e + " at " + placeOf(e));
                }
            }
            check(session, whole);
        }
    }

    private static void check(Session session, byte[] bytes) {
        List<LibraryOption> options =
                Boolean.getBoolean("stripped") ? List.of(LibraryOption.gcSections(List.of("run"))) : List.of();
        try (Library library = session.newLibrary("damaged", options.toArray(new LibraryOption[0]))) {
            library.require("run");
            library.require("other");
            library.add("damaged", bytes);
            library.check();
        }
    }

    private static byte[] damage(byte[] whole, SplittableRandom random) {
        if (random.nextInt(10) == 0) {
            return Arrays.copyOf(whole, random.nextInt(whole.length));
        }
        ByteBuffer bytes = ByteBuffer.wrap(whole.clone()).order(ByteOrder.LITTLE_ENDIAN);
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            int at = random.nextInt(whole.length - Long.BYTES);
            long extreme = EXTREMES[random.nextInt(EXTREMES.length)];
            switch (random.nextInt(4)) {
                case 0 -> bytes.putInt(at & -Integer.BYTES, (int) extreme);
                case 1 -> bytes.putLong(at & -Long.BYTES, extreme);
                default -> bytes.put(at, (byte) (whole[at] ^ (1 << random.nextInt(Byte.SIZE))));
            }
        }
        return bytes.array();
    }

    private static List<StackTraceElement> placeOf(Throwable failure) {
        return Arrays.stream(failure.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.tenon."))
                .limit(2)
                .toList();
    }
}
