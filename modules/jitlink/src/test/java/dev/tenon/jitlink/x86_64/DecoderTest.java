package dev.tenon.jitlink.x86_64;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecoderTest {
    private static final byte FWAIT = (byte) 0x9B;

    @ParameterizedTest
    @ValueSource(strings = {"libc.so.6", "libm.so.6", "libstdc++.so.6"})
    void agreesWithObjdumpOnSystemLibrary(String name, @TempDir Path folder) throws Exception {
        Toolchain tools = new Toolchain(folder);
        assertAgreesWithObjdump(
                tools, tools.run("gcc", "-print-file-name=" + name).getFirst());
    }

    @ParameterizedTest
    @ValueSource(strings = {"x86-64-v2", "x86-64-v3", "sapphirerapids", "bdver2"})
    void agreesWithObjdumpOnCodeCompiledFor(String processor, @TempDir Path folder) throws Exception {
        Toolchain tools = new Toolchain(folder);
        // Linked, so that displacements are not all zero.
        tools.run(
                "gcc",
                "-O2",
                "-ffast-math",
                "-march=" + processor,
                "-nostdlib",
                "-static",
                "-Wl,-e,bits",
                tools.source("kernels.c"),
                "-lgcc",
                "-o",
                "kernels");
        assertAgreesWithObjdump(tools, "kernels");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "06", // push %es
                "0f04",
                "0f38ff00",
                "8dc0", // lea of a register
                "fff8",
                "c7c800000000",
                "66e800000000", // a call whose length depends on the vendor
                "486690", // REX before a legacy prefix
                "66c5f877", // a legacy prefix before VEX
                "c4e4780000", // a VEX map that does not exist
                "d510e800000000", // REX2 before a branch
                "62f77c481000", // an EVEX map that does not exist
                "66666666666666666666666666666690" // sixteen bytes
            })
    void doesNotGuess(String digits) {
        byte[] followedByZeros = Arrays.copyOf(HexFormat.of().parseHex(digits), 32);
        assertThat(Decoder.decode(ByteBuffer.wrap(followedByZeros), 0)).isNull();
    }

    @Property(seed = "1", tries = 5000)
    void dependsOnExactlyTheInstructionsOwnBytes(@ForAll @Size(16) byte[] bytes) {
        Instruction whole = Decoder.decode(ByteBuffer.wrap(bytes), 0);
        for (int limit = 0; limit < bytes.length; limit++) {
            assertThat(Decoder.decode(ByteBuffer.wrap(bytes, 0, limit), 0))
                    .isEqualTo(whole != null && whole.end() <= limit ? whole : null);
        }
    }

    private static void assertAgreesWithObjdump(Toolchain tools, String file) throws Exception {
        List<String[]> rows = tools.run("objdump", "-dw", "-j", ".text", file).stream()
                .map(line -> line.split("\t", -1))
                .filter(columns -> columns.length == 3)
                .toList();
        assertThat(rows.size()).isGreaterThan(500);
        assertThat(rows.stream()
                        .filter(row -> !agrees(row[0], row[1], row[2]))
                        .map(row -> String.join(" ", row))
                        .limit(20))
                .isEmpty();
    }

    private static boolean agrees(String label, String digits, String text) {
        byte[] bytes = HexFormat.ofDelimiter(" ").parseHex(digits.strip());
        ByteBuffer code = ByteBuffer.wrap(Arrays.copyOf(bytes, 32)).order(LITTLE_ENDIAN);
        // objdump shows fwait as part of the next instruction.
        Instruction instruction = Decoder.decode(code, bytes[0] == FWAIT && bytes.length > 1 ? 1 : 0);
        if (instruction == null
                || instruction.end() != bytes.length
                || instruction.isRipRelative() != text.contains("(%rip)")) {
            return false;
        }
        Instruction.Field immediate = instruction.immediate();
        if (instruction.isRelativeBranch()) {
            long address = Long.parseLong(label.replace(':', ' ').strip(), 16);
            return text.contains(" " + Long.toHexString(address + bytes.length + immediate.readSigned(code)));
        }
        return shows(text, instruction.displacement(), code) && (!text.contains("$") || shows(text, immediate, code));
    }

    /** Only 32-bit fields can be relocated. objdump prints a displacement with a sign and an immediate without. */
    private static boolean shows(String text, Instruction.Field field, ByteBuffer code) {
        if (field.size() != Integer.BYTES) {
            return true;
        }
        int value = field.readSigned(code);
        return text.contains(Integer.toHexString(value)) || text.contains("-0x" + Integer.toHexString(-value));
    }
}
