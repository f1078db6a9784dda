package dev.tenon.jitlink.x86_64;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.tenon.jitlink.machine.FarField;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs each form untouched beside its data, and rewritten 40 GB away from it, in a process that may fault. */
class FarReferencesRunTest {
    private static final long IMAGE = 0x1000_0000;
    private static final int IMAGE_SIZE = 0x10_0000;
    private static final long RESUME = 0x1100_0000;
    private static final long NEAR = RESUME + 0x100;
    private static final long NEAR_DATA = 0x2000_0000;
    private static final long FAR_DATA = 0xA_3000_0000L;

    @TestFactory
    Stream<DynamicTest> rewrittenCodeLeavesTheSameRegistersFlagsRedZoneAndMemory(@TempDir Path folder)
            throws Exception {
        Toolchain tools = new Toolchain(folder);
        tools.run("gcc", "-fPIE", "-pie", tools.source("run_snippets.c"), "-o", "run_snippets");
        List<String> forms = Files.readAllLines(folder.resolve(tools.source("forms.txt"))).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
        List<String> references = forms.stream()
                .map(form -> form.replaceFirst(".*=>", "").replace("$data", "%r15"))
                .toList();
        List<String> candidates =
                forms.stream().map(form -> form.replaceFirst("=>.*", "")).toList();

        List<String> expected = run(tools, references, NEAR_DATA);
        List<String> actual = run(tools, candidates, FAR_DATA);

        return IntStream.range(0, forms.size())
                .mapToObj(i -> dynamicTest(
                        forms.get(i),
                        () -> assertThat(actual.get(i).split(" ", -1))
                                .as(forms.get(i))
                                .containsExactly(expected.get(i).split(" ", -1))));
    }

    private static List<String> run(Toolchain tools, List<String> sources, long data) throws Exception {
        List<Snippet> snippets = Snippet.assemble(
                tools, sources.stream().map(code -> code + "; jmp *" + RESUME).toList());
        ByteBuffer image = ByteBuffer.allocate(IMAGE_SIZE).position(snippets.size() * Snippet.SIZE);
        for (int i = 0; i < snippets.size(); i++) {
            Snippet snippet = snippets.get(i);
            long address = IMAGE + (long) i * Snippet.SIZE;
            ByteBuffer code = snippet.copy();
            relocate(code, address, snippet.fields("near", NEAR));
            List<FarField> fields = snippet.fields("data", data);
            if (data == NEAR_DATA) {
                relocate(code, address, fields);
            } else {
                assertThat(FarReferences.rewrite(snippet.code(), code, address, fields, new BumpSections(image, IMAGE)))
                        .as("refused in %s", sources.get(i))
                        .isEmpty();
            }
            image.put(i * Snippet.SIZE, code, 0, Snippet.SIZE);
        }
        Files.write(tools.folder().resolve("image"), image.array());
        return tools.run("./run_snippets", "image", String.valueOf(snippets.size()), String.valueOf(data));
    }

    private static void relocate(ByteBuffer code, long address, List<FarField> fields) {
        for (FarField field : fields) {
            long origin = field.kind() == FarField.Kind.PC_RELATIVE ? address + field.offset() : 0;
            code.putInt(field.offset(), Math.toIntExact(field.value() - origin));
        }
    }
}
