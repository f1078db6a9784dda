package dev.tenon.jitlink.x86_64;

import static dev.tenon.jitlink.machine.FarField.Kind.ABSOLUTE_SIGNED;
import static dev.tenon.jitlink.machine.FarField.Kind.PC_RELATIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.tenon.jitlink.machine.FarField;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FarReferencesTest {
    private static final long CODE = 0x1000_0000;
    private static final long ISLANDS = 0x1001_0000;
    private static final long FAR = 0xA_3000_0000L;
    private static final String LOAD = "488b0500000000"; // mov data(%rip),%rax

    private final ByteBuffer synthetic = ByteBuffer.allocate(256);

    @TestFactory
    Stream<DynamicTest> refusesWhatItCannotDoExactly(@TempDir Path folder) throws Exception {
        List<String> forms = List.of(
                "mov data(%rip),%rsp",
                "mov %esp,data(%rip)",
                "mov %spl,data(%rip)",
                "lea data(%rip),%rsp",
                "cmovz data(%rip),%rsp",
                "cvttsd2si data(%rip),%rsp",
                "vcvttsd2usi data(%rip),%rsp",
                "movbe data(%rip),%rsp",
                "andn data(%rip),%rsp,%rax",
                "rorx $1,data(%rip),%rsp",
                "mov $data,%esp",
                "cmp $data,%rsp",
                "mov %fs:data(%rip),%rax",
                "movq $data,%gs:8",
                "mov data(%eax),%ecx",
                "movq $data,(%eax)",
                "movl $data,(%rax)",
                "movl $data,data(%rip)",
                "cmp $data,%eax",
                "add $data,%ecx",
                "lea data(%rip),%eax",
                "lea data(%rdi),%eax",
                "imul $data,%rax,%rcx",
                "pushw data(%rip)",
                "ljmp *data(%rip)",
                "xbegin data",
                "vpgatherdd %xmm0,data(,%xmm1,4),%xmm2",
                "vpscatterdd %zmm0,data(,%zmm1,4){%k1}",
                "add $data-.,%rax",
                "jz 1f; lock; 1: incl data(%rip)",
                "mov data(%rip),%rax; .byte 0x06",
                ".byte 0x48,0xb8; .long data,0",
                "ret; .long data");
        List<Snippet> snippets = Snippet.assemble(new Toolchain(folder), forms);
        return IntStream.range(0, forms.size())
                .mapToObj(i -> dynamicTest(forms.get(i), () -> {
                    Snippet snippet = snippets.get(i);
                    assertRefused(snippet.code(), snippet.copy(), snippet.fields("data", FAR));
                }));
    }

    @Test
    void refusesAFunctionThatEndsInsideAnInstruction() {
        assertRefused(hex(LOAD + "e800"), hex(LOAD + "e800"), List.of(new FarField(3, PC_RELATIVE, FAR)));
    }

    @Test
    void refusesFieldsThatAreNotExactlyAnOperand() {
        for (int offset : new int[] {-1, 0, 2, 4, 7}) {
            assertRefused(hex(LOAD), hex(LOAD), List.of(new FarField(offset, PC_RELATIVE, FAR)));
        }
        assertRefused(hex(LOAD), hex(LOAD), List.of(new FarField(3, ABSOLUTE_SIGNED, FAR)));
    }

    @Test
    void refusesTwoRelocationsOfOneField() {
        assertRefused(
                hex(LOAD), hex(LOAD), List.of(new FarField(3, PC_RELATIVE, FAR), new FarField(3, PC_RELATIVE, 8)));
    }

    @Test
    void refusesAnInstructionThatAnotherRelocationReplaced() {
        assertRefused(hex(LOAD), hex("48c7c000000000"), List.of(new FarField(3, PC_RELATIVE, FAR)));
    }

    @Test
    void rewritesTheRestOfAFunctionWithARefusedField() {
        String truncation = "3d00000000"; // cmp $data,%eax
        FarField truncated = new FarField(8, ABSOLUTE_SIGNED, FAR);
        ByteBuffer code = hex(LOAD + truncation);

        List<FarField> refused =
                rewrite(hex(LOAD + truncation), code, List.of(truncated, new FarField(3, PC_RELATIVE, FAR)));

        assertThat(refused).containsExactly(truncated);
        assertThat(code).isEqualTo(hex("e9fbff00009090" + truncation));
    }

    @Test
    void leaBecomesALoadFromASlotInPlace() {
        ByteBuffer code = hex("4c8d2500000000");

        assertThat(rewrite(hex("4c8d2500000000"), code, List.of(new FarField(3, PC_RELATIVE, FAR - 4))))
                .isEmpty();

        assertThat(code).isEqualTo(hex("4c8b25f9ff0000"));
        assertThat(synthetic.flip()).isEqualTo(hex("000000300a000000"));
    }

    /** Read back instead of run: few processors have them all, and a lock does not show in one thread. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            vaddps data(%rip),%zmm20,%zmm4{%k1}{z}          | vaddps (%rsi),%zmm20,%zmm4{%k1}{z}
            vpternlogd $0x1,data(%r9,%r10,4){1to16},%zmm4,%zmm6 | vpternlogd $0x1,(%rdi){1to16},%zmm4,%zmm6
            vcvttsd2usi data(%rip),%rsi                     | vcvttsd2usi (%rdi),%rsi
            vaddph data(%rip),%zmm1,%zmm2                   | vaddph (%rsi),%zmm1,%zmm2
            kmovw data(%r8),%k4                             | kmovw (%rsi),%k4
            vprotd $0x3,data(%r8),%xmm4                     | vprotd $0x3,(%rsi),%xmm4
            lock incl data(%rip)                            | lock incl (%rsi)
            lock orq $data,(%rax)                           | lock or %rdi,0x0(%rsi,%riz,1)
            """)
    void thunkKeepsEverythingButTheOperand(String form, String expected, @TempDir Path folder) throws Exception {
        Toolchain tools = new Toolchain(folder);
        Snippet snippet = Snippet.assemble(tools, List.of(form)).getFirst();

        assertThat(rewrite(snippet.code(), snippet.copy(), snippet.fields("data", FAR)))
                .isEmpty();

        Files.write(folder.resolve("thunk"), Arrays.copyOf(synthetic.array(), synthetic.position()));
        assertThat(tools.run("objdump", "-Dw", "-bbinary", "-mi386:x86-64", "thunk"))
                .anyMatch(line -> line.replaceAll(" +", " ").endsWith("\t" + expected));
    }

    @Test
    void randomBytesAreRewrittenOrLeftAlone() {
        Random random = new Random(1);
        List<FarField.Kind> kinds = List.of(FarField.Kind.values());
        int rewritten = 0;
        for (int i = 0; i < 200_000; i++) {
            byte[] bytes = new byte[16];
            random.nextBytes(bytes);
            // Cutting most inputs after their first instruction gets them past the sweep.
            Instruction first = Decoder.decode(ByteBuffer.wrap(bytes), 0);
            int length = first == null || i % 8 == 0 ? random.nextInt(bytes.length) : first.length();
            ByteBuffer original = ByteBuffer.wrap(bytes, 0, length);
            ByteBuffer code = ByteBuffer.wrap(bytes.clone(), 0, length);
            List<FarField> fields = new ArrayList<>();
            for (int distance : new int[] {4, 5, 8, random.nextInt(20)}) {
                if (random.nextInt(3) == 0) {
                    FarField.Kind kind = kinds.get(random.nextInt(kinds.size()));
                    fields.add(new FarField(length - distance, kind, random.nextLong()));
                }
            }
            synthetic.clear();

            boolean allRefused = rewrite(original, code, fields).size() == fields.size();

            assertThat(code.equals(original) && synthetic.position() == 0)
                    .as(() -> HexFormat.of().formatHex(bytes, 0, length) + " " + fields)
                    .isEqualTo(allRefused);
            rewritten += allRefused ? 0 : 1;
        }
        assertThat(rewritten).isGreaterThan(1000);
    }

    private void assertRefused(ByteBuffer original, ByteBuffer relocated, List<FarField> fields) {
        ByteBuffer before = ByteBuffer.allocate(relocated.limit()).put(0, relocated, 0, relocated.limit());
        assertThat(rewrite(original, relocated, fields)).isNotEmpty().containsExactlyInAnyOrderElementsOf(fields);
        assertThat(relocated).isEqualTo(before);
        assertThat(synthetic.position()).isZero();
    }

    private List<FarField> rewrite(ByteBuffer original, ByteBuffer relocated, List<FarField> fields) {
        return FarReferences.rewrite(original, relocated, CODE, fields, new BumpSections(synthetic, ISLANDS));
    }

    private static ByteBuffer hex(String digits) {
        return ByteBuffer.wrap(HexFormat.of().parseHex(digits));
    }
}
