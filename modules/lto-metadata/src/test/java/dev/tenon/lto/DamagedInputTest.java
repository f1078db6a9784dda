package dev.tenon.lto;

import static dev.tenon.lto.Tools.COFF;
import static dev.tenon.lto.Tools.ELF;
import static dev.tenon.lto.Tools.MACH_O;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Any bytes give a result or a {@link BitcodeException}. */
class DamagedInputTest {
    private static final List<byte[]> SAMPLES = List.of(
            Tools.clang(22, ELF, "symbols.c", "-flto -g"),
            Tools.clang(14, MACH_O, "symbols.cpp", "-flto=thin"),
            Tools.withoutSymbolTable(Tools.clang(22, "i686-pc-windows-msvc", "symbols.c", "-flto -msse2")),
            Tools.assemble(14, ELF, new String(Tools.resource("linkages.ll"), UTF_8)),
            Tools.clang(22, ELF, "symbols.c", "-fembed-bitcode"),
            Tools.clang(22, MACH_O, "symbols.c", "-fembed-bitcode"),
            Tools.clang(22, COFF, "symbols.c", "-fembed-bitcode"));

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void everyTruncation() {
        for (byte[] sample : SAMPLES) {
            for (int size = 0; size < sample.length; size++) {
                readOrRefuse(ByteBuffer.wrap(sample, 0, size));
            }
        }
    }

    @Property(tries = 300, seed = "5")
    void flippedBits(@ForAll long seed) {
        Random random = new Random(seed);
        for (byte[] sample : SAMPLES) {
            byte[] file = sample.clone();
            for (int flips = 0; flips < 4; flips++) {
                file[random.nextInt(file.length)] ^= (byte) (1 << random.nextInt(8));
                readOrRefuse(ByteBuffer.wrap(file));
            }
        }
    }

    @Property(tries = 300, seed = "5")
    void runsOfOneByte(@ForAll long seed, @ForAll byte value) {
        Random random = new Random(seed);
        for (byte[] sample : SAMPLES) {
            byte[] file = sample.clone();
            int start = random.nextInt(file.length);
            Arrays.fill(file, start, Math.min(file.length, start + random.nextInt(1, 17)), value);
            readOrRefuse(ByteBuffer.wrap(file));
        }
    }

    @Test
    void aCutFileSaysWhereAndWhy() {
        assertThatThrownBy(() -> Bitcode.read(Arrays.copyOf(SAMPLES.getFirst(), 100)))
                .hasMessageMatching("at byte 0x28: \\d+ words of a block do not fit in the 60 bytes that are left");
    }

    @Test
    void aSmallFileCannotExpandWithoutBound() {
        String ir =
                "!llvm.linker.options = !{" + "!0, ".repeat(20_000) + "!0}\n!0 = !{!\"" + "x".repeat(50_000) + "\"}";
        assertRefused(ir, "expand to over 16 times their size");
    }

    @Test
    void aCycleOfAliasesEnds() {
        assertRefused("@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "in a cycle");
    }

    @Test
    void aHugeCommonSymbolDoesNotOverflow() {
        assertRefused("@a = common global [4294967296 x [4294967296 x i8]] zeroinitializer", "a type is too large");
    }

    @Test
    void typesNest256Deep() {
        assertRefused(
                "@a = common global " + "[1 x ".repeat(300) + "i8" + "]".repeat(300) + " zeroinitializer",
                "nested over 256 deep");
    }

    private static void assertRefused(String ir, String message) {
        byte[] file = Tools.assemble(22, "", ir);
        assertThatThrownBy(() -> Bitcode.read(file))
                .isInstanceOf(BitcodeException.class)
                .hasMessageContaining(message);
    }

    private static void readOrRefuse(ByteBuffer file) {
        try {
            assertThat(Bitcode.read(file).moduleCount()).isPositive();
        } catch (BitcodeException e) {
            assertThat(e.getMessage()).startsWith("at byte 0x");
        }
    }
}
