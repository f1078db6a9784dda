package dev.tenon.platform.ir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.link.Compiler;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SeveralModulesTest extends IrTestBase {
    private static final String MAIN = """
            int printf(const char *, ...);
            int answer(void);
            int main(void) { printf("%d", answer()); }
            """;

    private static byte[] together(List<Set<String>> overridden, Compiler.Module... modules) {
        return compile(new Compiler.Job(List.of(modules), List.of(), Set.of("main"), overridden));
    }

    private Compiler.Module weakAnswer(int value) throws Exception {
        return c("__attribute__((weak)) int answer(void) { return " + value + "; }");
    }

    @Test
    void onlyWhatCanBeSeenFromOutsideStays() throws Exception {
        byte[] object = together(List.of(), c(MAIN), c("""
                int answer(void) { __asm__("nop\\n\\tcall from_inline_asm"); return 42; }
                int unused(void) { return 0; }
                __attribute__((used)) int marked;
                __attribute__((section("table"))) int entry = 1;
                void from_asm(void) {}
                void from_inline_asm(void) {}
                __asm__(".text; call from_asm");
                double floor(double x) { return x; }
                """));
        assertThat(symbols(object))
                .containsExactlyInAnyOrder(
                        "T main", "U printf", "B marked", "D entry", "T from_asm", "T from_inline_asm", "T floor");
        assertThat(output(object)).isEqualTo("42");
    }

    @Test
    void constructorsOfEqualPriorityKeepInputOrder() throws Exception {
        String says = "int putchar(int); __attribute__((constructor)) static void start(void) { putchar('%s'); }";
        assertThat(output(together(List.of(), c(says.formatted("b")), c(says.formatted("a") + "int main(void) {}"))))
                .isEqualTo("ba");
    }

    @Test
    void linkersChoiceAmongWeakDefinitionsHolds() throws Exception {
        List<Set<String>> overridden = List.of(Set.of("answer"), Set.of(), Set.of());
        assertThat(output(together(overridden, weakAnswer(1), weakAnswer(2), c(MAIN))))
                .isEqualTo("2");
    }

    @Test
    void definitionThatLostToAnotherObjectIsNotUsed() throws Exception {
        byte[] object = together(List.of(Set.of("answer"), Set.of()), weakAnswer(1), c(MAIN));
        assertThat(output(object, compile(c("int answer(void) { return 3; }")))).isEqualTo("3");
    }

    @Test
    void inlineVariableIsInitializedOnce() throws Exception {
        String header = "extern \"C\" int puts(const char *); inline int once = puts(\"once\");";
        assertThat(output(together(List.of(), cxx(header), cxx(header + "int main() {}"))))
                .isEqualTo("once\n");
    }

    @Test
    void errorNamesTheModuleAtFault() throws Exception {
        Compiler.Module main = c(MAIN);
        assertThatThrownBy(() -> together(List.of(), main, text("nonsense")))
                .hasMessageStartingWith("kernel.ll: line 1");
    }
}
