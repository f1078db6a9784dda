package dev.tenon.lto;

import static dev.tenon.lto.Tools.COFF;
import static dev.tenon.lto.Tools.ELF;
import static dev.tenon.lto.Tools.MACH_O;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BitcodeTest {
    private static final byte[] SAMPLE = Tools.clang(22, ELF, "symbols.c", "-flto");

    @Test
    void describesTheFile(@TempDir Path folder) throws IOException {
        Bitcode bitcode = Bitcode.read(Files.write(folder.resolve("a.bc"), SAMPLE));
        assertThat(Bitcode.apiVersion()).isEqualTo(2);
        assertThat(bitcode.targetTriple()).isEqualTo(ELF);

        assertThat(bitcode.moduleCount()).isEqualTo(1);
        assertThat(bitcode.sections()).containsExactlyInAnyOrder("kept", "mine", "resolvers");
        assertThat(bitcode.hasStartUpCode()).isTrue();
        assertThat(bitcode.hasIndirectFunctions()).isTrue();
        assertThat(bitcode.symbols()).isUnmodifiable();
        assertThat(bitcode.sections()).isUnmodifiable();
        assertThat(bitcode.symbols())
                .filteredOn(BitcodeSymbol::used)
                .extracting(BitcodeSymbol::name)
                .containsExactly("kept_local");
    }

    @Test
    void emptyArraysAndDeclarationsStartNothing() {
        Bitcode bitcode = Bitcode.read(Tools.assemble(22, "", """
                @llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer
                @elsewhere = external global i32, section ".init_array"
                """));
        assertThat(bitcode.targetTriple()).isEmpty();
        assertThat(bitcode.hasStartUpCode()).isFalse();
        assertThat(bitcode.hasIndirectFunctions()).isFalse();
        assertThat(bitcode.sections()).isEmpty();
    }

    @Test
    void aDestructorAloneIsStartUpCode() {
        Bitcode bitcode = Bitcode.read(Tools.assemble(22, "", """
                @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }]
                declare void @f()
                """));
        assertThat(bitcode.hasStartUpCode()).isTrue();
    }

    @Test
    void namesFromAssemblyNeedTheSymbolTable() {
        String ir = "module asm \".globl from_asm; from_asm: ret\"\n";
        Bitcode listed =
                Bitcode.read(Tools.run("clang-22 -w -target " + ELF + " -flto -c -o OUT -x ir", ir.getBytes(UTF_8)));
        assertThat(listed.symbols()).extracting(BitcodeSymbol::name).containsExactly("from_asm");
        assertThat(listed.hasUnreadAssembly()).isFalse();

        // llvm-as has no assembler, so it writes no table here even with a data layout.
        Bitcode unlisted = Bitcode.read(Tools.assemble(22, ELF, Tools.dataLayout(22, ELF) + ir));
        assertThat(unlisted.symbols()).isEmpty();
        assertThat(unlisted.hasUnreadAssembly()).isTrue();
    }

    @Test
    void theResultOutlivesTheBuffer() {
        Bitcode bitcode;
        try (Arena arena = Arena.ofConfined()) {
            ByteBuffer buffer = arena.allocate(SAMPLE.length + 3L).asByteBuffer();
            buffer.put(3, SAMPLE).position(3);
            assertThat(Bitcode.isBitcode(buffer)).isTrue();
            bitcode = Bitcode.read(buffer);
            assertThat(buffer.position()).isEqualTo(3);
        }
        assertThat(bitcode).usingRecursiveComparison().isEqualTo(Bitcode.read(SAMPLE));
    }

    @Test
    void anArchiversPaddingIsIgnored() {
        assertThat(Bitcode.read(Arrays.copyOf(SAMPLE, SAMPLE.length + 7)).symbols())
                .isEqualTo(Bitcode.read(SAMPLE).symbols());
    }

    @Test
    void recognizesTheWrapper() {
        byte[] wrapped = Tools.clang(22, MACH_O, "symbols.c", "-flto");
        assertThat(wrapped).startsWith(0xde, 0xc0, 0x17, 0x0b);
        assertThat(Bitcode.isBitcode(ByteBuffer.wrap(wrapped, 0, 4))).isTrue();
        assertThat(Bitcode.isBitcode(ByteBuffer.wrap(wrapped, 0, 3))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        ELF + ", -fembed-bitcode",
        ELF + ", -flto -ffat-lto-objects",
        "i686-unknown-linux-gnu, -fembed-bitcode",
        "powerpc64-unknown-linux-gnu, -fembed-bitcode",
        MACH_O + ", -fembed-bitcode",
        "i386-apple-macosx10.13.0, -fembed-bitcode",
        COFF + ", -fembed-bitcode"
    })
    void readsBitcodeInAnObject(String target, String options) {
        byte[] object = Tools.clang(22, target, "symbols.c", options);
        assertThat(Bitcode.isBitcode(ByteBuffer.wrap(object))).isFalse();
        Bitcode bitcode = Bitcode.read(object);
        assertThat(bitcode.targetTriple()).startsWith(target);
        assertThat(bitcode.symbols()).extracting(BitcodeSymbol::irName).contains("function", "größe");
    }

    @ParameterizedTest
    @ValueSource(strings = {ELF, COFF})
    void readsObjectsWithTooManySectionsForTheirHeader(String target) {
        StringBuilder assembly = new StringBuilder();
        for (int i = 0; i < 66_000; i++) {
            assembly.append(".section .unused").append(i).append('\n');
        }
        assembly.append(".section .llvm.lto\n");
        for (byte value : SAMPLE) {
            assembly.append(".byte ").append(value).append('\n');
        }
        byte[] object = Tools.run(
                "llvm-mc-22 -filetype=obj -o OUT -triple=" + target,
                assembly.toString().getBytes(UTF_8));
        assertThat(Bitcode.read(object).symbols())
                .isEqualTo(Bitcode.read(SAMPLE).symbols());
    }

    @ParameterizedTest
    @CsvSource({"-O0, has no embedded bitcode", "-fembed-bitcode=marker, has only a marker"})
    void anObjectWithoutBitcodeSaysSo(String option, String message) {
        byte[] object = Tools.clang(22, MACH_O, "symbols.c", option);
        assertThatThrownBy(() -> Bitcode.read(object))
                .isInstanceOf(BitcodeException.class)
                .hasMessageContaining(message);
    }
}
