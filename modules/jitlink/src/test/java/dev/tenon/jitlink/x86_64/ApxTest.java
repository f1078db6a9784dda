package dev.tenon.jitlink.x86_64;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jitlink.machine.FarField;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Few processors have APX, so LLVM's disassembler is the reference. */
class ApxTest {
    private static final long FAR = 0xA_3000_0000L;

    private final ByteBuffer synthetic = ByteBuffer.allocate(256);
    private final BumpSections sections = new BumpSections(synthetic, 0x1_0000);
    private Toolchain tools;

    @BeforeEach
    void openToolchain(@TempDir Path folder) {
        tools = new Toolchain(folder);
    }

    @Test
    void compiledCodeDecodesAsLlvmHasIt() throws IOException {
        tools.run("clang-22", "-O3", "-march=diamondrapids", "-funroll-loops", "-c", tools.source("kernels.c"));
        List<String> rows = tools.run("llvm-objdump-22", "-d", "kernels.o").stream()
                .filter(line -> line.matches(" +\\p{XDigit}+: .*"))
                .toList();
        assertThat(rows).anyMatch(row -> row.contains(": 62 f4 "));
        assertThat(rows).allSatisfy(row -> {
            String digits = row.substring(row.indexOf(':') + 1, row.indexOf('\t'));
            byte[] bytes = HexFormat.ofDelimiter(" ").parseHex(digits.strip());
            Instruction instruction = Decoder.decode(ByteBuffer.wrap(bytes), 0);
            assertThat(instruction).isNotNull();
            assertThat(instruction.end()).isEqualTo(bytes.length);
            assertThat(instruction.isRipRelative()).isEqualTo(row.contains("(%rip)"));
        });
    }

    /** The field is the one with 0x11223344. An empty expectation is a refusal. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mov 0x11223344(%rip),%r20             | movabsq $0xa30000004, %r20; movq (%r20,%riz), %r20
            mov $0x11223344,%r16d                 | movabsq $0xa30000000, %r16
            cmp $0x11223344,%r25                  | cmpq %rsi, %r25
            movzbl 0x11223344(%r17,%r28,2),%r22d  | leaq (%r17,%r28,2), %rsi; movzbl (%rsi), %r22d
            incl 0x11223344(,%r20,4)              | leaq (,%r20,4), %rsi; incl (%rsi)
            add 0x11223344(%rip),%rsi,%rdi        | addq (%rbx), %rsi, %rdi
            {nf} subl $3,0x11223344(%r24),%r20d   | subl $0x3, (%rsi), %r20d
            ccmpeq {dfv=of,zf,cf} 0x11223344(%rip),%r9 | ccmpeq {dfv=of,zf,cf} (%rsi), %r9
            vaddps 0x11223344(%r16,%r17),%zmm1,%zmm2 | leaq (%r16,%r17), %rsi; vaddps (%rsi), %zmm1, %zmm2
            andn 0x11223344(%rip),%r20,%r21       | andnq (%rsi), %r20, %r21
            add 0x11223344(%rip),%rax,%rsp        |
            add 0x11223344(%rip),%rsp,%rax        |
            """)
    void farOperandIsReached(String form, String expected) throws IOException {
        ByteBuffer code = assemble(form);
        FarField.Kind kind = form.contains("%rip") ? FarField.Kind.PC_RELATIVE : FarField.Kind.ABSOLUTE_SIGNED;
        ByteBuffer original = ByteBuffer.wrap(bytesOf(code));

        List<FarField> refused =
                FarReferences.rewrite(original, code, 0, List.of(new FarField(fieldOf(code), kind, FAR)), sections);

        assertThat(refused).hasSize(expected == null ? 1 : 0);
        if (expected != null) {
            assertThat(disassemble(synthetic.flip())).containsSubsequence(expected.split("; ", -1));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mov 0x11223344(%rip),%rax      | movq (%rsp), %rax
            add 0x11223344(%rip),%r12      | addq (%rsp), %r12
            mov 0x11223344(%rip),%r20      | movq (%rsp), %r20
            movrs 0x11223344(%rip),%rcx    | movrsq (%rsp), %rcx
            add 0x11223344(%rip),%r17,%r30 | addq (%rsp), %r17, %r30
            add %rax,0x11223344(%rip),%r8  | addq %rax, (%rsp), %r8
            add %rax,0x11223344(%rip)      |
            add 0x11223344(%rip),%rsp      |
            sub 0x11223344(%rip),%r16      |
            """)
    void initialExecTakesItsOffsetFromADescriptor(String form, String expected) throws IOException {
        ByteBuffer code = assemble(form);
        int field = fieldOf(code);

        assertThat(X86Plt.offsetFromDescriptor(sections, code, 0, field, field, 0x2_0000))
                .isEqualTo(expected != null);

        if (expected != null) {
            assertThat(disassemble(code)).startsWith("jmp 0xfffb");
            assertThat(disassemble(synthetic.flip()))
                    .contains("movq %rax, 0x10(%rsp); popq %rax; popfq; " + expected + "; leaq 0x88(%rsp), %rsp; jmp");
        }
    }

    private static byte[] bytesOf(ByteBuffer code) {
        byte[] bytes = new byte[code.limit()];
        code.get(0, bytes);
        return bytes;
    }

    private static int fieldOf(ByteBuffer code) {
        return HexFormat.of().formatHex(bytesOf(code)).indexOf("44332211") / 2;
    }

    private ByteBuffer assemble(String form) throws IOException {
        Files.writeString(tools.folder().resolve("form.s"), form + "\n");
        tools.run("llvm-mc-22", "-filetype=obj", "form.s", "-o", "form.o");
        tools.run("llvm-objcopy-22", "-Obinary", "-j.text", "form.o", "form.bin");
        return ByteBuffer.wrap(Files.readAllBytes(tools.folder().resolve("form.bin")))
                .order(LITTLE_ENDIAN);
    }

    private String disassemble(ByteBuffer code) throws IOException {
        String bytes = HexFormat.ofDelimiter(" ").withPrefix("0x").formatHex(bytesOf(code));
        Files.writeString(tools.folder().resolve("bytes"), bytes);
        return tools.run("llvm-mc-22", "--disassemble", "--print-imm-hex", "bytes").stream()
                .map(line -> line.replaceAll("#.*", "").replaceAll("\\s+", " ").strip())
                .collect(Collectors.joining("; "));
    }
}
