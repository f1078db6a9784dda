package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever is done to an input, checking it ends in a result or a LinkException. {@code -Drounds=N} tries more. */
class DamagedInputTest extends Toolbox {
    private static final String SOURCE = """
            template <class T> struct Box { static inline T value = T(atoi("1")); virtual T get() { return value; } };
            __thread int counter = 2;
            static __thread int zeros[3];
            __attribute__((section("entries"))) int entry = 1;
            extern int __start_entries[], absent __attribute__((weak));
            extern "C" void *choose() { return (void *)puts; }
            int chosen(const char *) __attribute__((ifunc("choose")));
            __attribute__((constructor(200))) static void up() { fputs("up", stderr); }
            extern "C" int run(int n) {
                try { throw new Box<int>; } catch (Box<int> *box) { n += box->get(); }
                return n + counter++ + zeros[n]++ + __start_entries[0] + !&absent + chosen("text");
            }""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plain.o    | g++ -O2 -c input.cpp -o plain.o
            fixed.o    | g++ -O2 -fno-pic -c input.cpp -o fixed.o
            compact.o  | clang++-22 -O2 -fPIC -mtls-dialect=gnu2 -Wa,--crel,--allow-experimental-crel -c input.cpp -o compact.o
            libgnu.a   | ar rcs libgnu.a input.o a_member_with_a_long_name.o
            libbsd.a   | llvm-ar-22 --format=bsd rcs libbsd.a input.o a_member_with_a_long_name.o
            libsome.so | g++ -shared -s -Wl,-z,noseparate-code,-z,norelro input.o -o libsome.so
            script.ld  | echo 'OUTPUT_FORMAT(elf64-x86-64) /* all */ GROUP("input.o", AS_NEEDED(-lm))' > script.ld
            """)
    void endsInAResultOrALinkException(String file, String build) {
        cxx("input", SOURCE, "-fPIC");
        shop.c("a_member_with_a_long_name", "int common; int other(void) { return common; }", "-fcommon");
        sh(build);
        String rounds = System.getProperty("rounds", "1000");
        assertThat(shop.java(List.of("-Xmx256m"), Damager.class, file, rounds).output())
                .isEmpty();
    }

    /** Prints each round that ends in any other way. The round's number is its seed. */
    static final class Damager {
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
            try (Library library = session.newLibrary("damaged")) {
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
}
