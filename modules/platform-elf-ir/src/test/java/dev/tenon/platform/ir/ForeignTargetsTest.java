package dev.tenon.platform.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.link.Compiler;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** IR for Mach-O and COFF. clang's own object for the same IR is the reference. */
class ForeignTargetsTest extends IrTestBase {
    private static final String MAC = "x86_64-apple-macos13";
    private static final String MSVC = "x86_64-pc-windows-msvc";
    private static final String MINGW = "x86_64-w64-windows-gnu";

    private static final String STARTS_AND_STOPS = """
            @llvm.global_ctors = appending global [5 x {i32, ptr, ptr}] [
              {i32, ptr, ptr} {i32 65535, ptr @a, ptr null}, {i32, ptr, ptr} {i32 65535, ptr @b, ptr null},
              {i32, ptr, ptr} {i32 1000, ptr @c, ptr null}, {i32, ptr, ptr} {i32 1000, ptr @d, ptr null},
              {i32, ptr, ptr} {i32 200, ptr @e, ptr null}]
            @llvm.global_dtors = appending global [2 x {i32, ptr, ptr}] [
              {i32, ptr, ptr} {i32 65535, ptr @a, ptr null}, {i32, ptr, ptr} {i32 65535, ptr @b, ptr null}]
            @count = thread_local global i32 1
            declare void @a()
            declare void @b()
            declare void @c()
            declare void @d()
            declare void @e()
            define i32 @get() {
              %value = load i32, ptr @count
              ret i32 %value
            }
            """;

    private static Compiler.Module textFor(String triple, String ir) {
        return text("target triple = \"" + triple + "\"\n" + ir);
    }

    @ParameterizedTest
    @ValueSource(strings = {MAC, MSVC, MINGW})
    void constructorsDestructorsAndThreadLocalsAreWhereClangPutsThem(String triple) throws Exception {
        Compiler.Module module = textFor(triple, STARTS_AND_STOPS);
        run("clang-22", "-w", "-O2", "-c", "--target=" + triple, write(".ll", module.bytes()), "-o", "clang.o");
        assertThat(relocationsBySection(write(".o", compile(module))))
                .hasSizeGreaterThan(2)
                .isEqualTo(relocationsBySection("clang.o"));
    }

    private Map<String, String> relocationsBySection(String object) throws Exception {
        Map<String, String> sections = new TreeMap<>();
        for (String table : run("llvm-objdump-22", "-r", object).split("\n\n", -1)) {
            if (table.startsWith("RELOCATION")) {
                sections.put(table.lines().findFirst().orElseThrow(), table.strip());
            }
        }
        return sections;
    }

    @Test
    void machONamesAreKeptByTheirCNames() throws Exception {
        Compiler.Module module = textFor(MAC, """
                module asm "call _from_asm"
                define void @kept() { ret void }
                define void @"\\01_labelled"() { ret void }
                define void @"\\01bare"() { ret void }
                define void @bare() { ret void }
                define void @from_asm() { ret void }
                """);
        Set<String> keep = Set.of("kept", "labelled", "\1bare");
        assertThat(symbols(compile(new Compiler.Job(List.of(module), List.of(), keep, List.of()))))
                .containsExactlyInAnyOrder("T _kept", "T _labelled", "T bare", "T _from_asm");
    }

    @ParameterizedTest
    @ValueSource(strings = {MAC, MSVC, MINGW})
    void overriddenDefinitionYields(String triple) throws Exception {
        String weak = "define weak i32 @answer() { ret i32 %d }";
        List<Compiler.Module> modules =
                List.of(textFor(triple, weak.formatted(1111)), textFor(triple, weak.formatted(2222)));
        byte[] object = compile(new Compiler.Job(modules, List.of(), null, List.of(Set.of("answer"), Set.of())));
        assertThat(run("llvm-objdump-22", "-d", "--no-print-imm-hex", write(".o", object)))
                .contains("$2222")
                .doesNotContain("$1111");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                MAC + "| ld64.lld-22 -arch x86_64 -platform_version macos 13 13 -undefined dynamic_lookup -o linked",
                MSVC + "| lld-link-22 /entry:main /nodefaultlib /out:linked",
                MINGW + "| lld-link-22 /lldmingw /entry:main /force:unresolved /out:linked"
            })
    void cxxModulesBecomeOneObjectThatLldLinks(String triple, String linker) throws Exception {
        String header = "inline volatile int seed; inline int once = seed + 1; inline int next() { return ++once; }";
        String[] options = {"--target=" + triple, "-fno-exceptions"};
        List<Compiler.Module> modules = List.of(
                cxx(header + "int other() { return next(); }", options),
                cxx(header + "int other(); int main() { return other() + next(); }", options));
        byte[] object = compile(new Compiler.Job(modules, List.of(), Set.of("main"), List.of()));
        assertThat(symbols(object))
                .anyMatch(name -> name.matches("T _?main"))
                .noneMatch(name -> name.contains("other"));
        run((linker + " " + write(".o", object)).split(" ", -1));
    }

    @Test
    void modulesOfDifferentAbisAreNotMerged() throws Exception {
        Compiler.Module caller =
                textFor(MSVC, "declare i32 @answer()\ndefine i32 @f() { %r = call i32 @answer()\nret i32 %r }");
        String answer = "define i32 @answer() { ret i32 42 }";
        Compiler.Module same = textFor("x86_64-unknown-windows-msvc19.33.0", answer);
        Compiler.Module other = textFor(MINGW, answer);
        assertThat(symbols(compile(new Compiler.Job(List.of(caller), List.of(same), null, List.of()))))
                .doesNotContain("U answer");
        assertThat(symbols(compile(new Compiler.Job(List.of(caller), List.of(other), null, List.of()))))
                .contains("U answer");
        assertThat(symbols(compile(new Compiler.Job(List.of(caller, same), List.of(), null, List.of()))))
                .contains("T answer");
        assertThatThrownBy(() -> compile(new Compiler.Job(List.of(caller, other), List.of(), null, List.of())))
                .hasMessageContaining("is for " + MINGW + ", and cannot be optimized with modules for " + MSVC);
    }
}
