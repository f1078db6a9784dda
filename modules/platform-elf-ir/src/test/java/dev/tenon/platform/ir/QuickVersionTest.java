package dev.tenon.platform.ir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.link.Compiler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The quick version of a tiered module, as an object. */
class QuickVersionTest extends IrTestBase {
    private static Compiler.Job quick(Compiler.Module module) {
        return new Compiler.Job(List.of(module), List.of(), null, List.of(), false, new Compiler.Tier("tier.", null));
    }

    /** An executor keeps its code generator, and this process does not. */
    @Test
    void earlierModulesLeaveNoTrace() throws Exception {
        List<Compiler.Module> modules = List.of(
                returning(1),
                c("static __thread int n; double f(double x) { return x * 1.5 + n++; }", "-fPIC", "-mavx2"),
                c("int f(int x) { switch (x) { case 1: return 7; case 2: return 9; } return x; }", "-g"),
                c("__attribute__((used, retain)) static int n; int f(void) { asm(\"nop\"); return n; }"),
                cxx("void g(const char *); inline void h() { try { g(\"a\"); } catch (int) {} } void f() { h(); }"));
        List<Compiler.Module> order = new ArrayList<>();
        Collections.nCopies(4, modules).forEach(order::addAll);
        Collections.shuffle(order, new Random(1));
        try (IrCompiler executor = new IrCompiler(Compiler.Settings.DEFAULT)) {
            for (Compiler.Module module : order) {
                assertThat(executor.compile(quick(module)))
                        .isNotEmpty()
                        .isEqualTo(inProcess(2, "").compile(quick(module)));
            }
        }
    }

    @Test
    void doorOnAArch64JumpsThroughItsSlot() throws Exception {
        byte[] object = inProcess(2, "").compile(quick(c("int f(void) { return 1; }", "--target=aarch64-linux-gnu")));
        String file = write(".o", object);
        run("llvm-objcopy-22", "--wildcard", "--strip-symbol=$*", file); // They mark the door as data.
        assertThat(run("llvm-objdump-22", "-dr", "--no-show-raw-insn", file).replaceAll("\\s+", " "))
                .containsSubsequence(
                        "0: adr x17, 0x0 ",
                        "4: ldr x16, 0x18 ",
                        "8: ldr x16, [x17, x16]",
                        "c: cbz x16, 0x20 ",
                        "10: br x16",
                        "18: R_AARCH64_PREL64 tier.state+0x28"); // the first slot, as seen from the function's start
    }

    @Test
    void moduleOfAnotherFormatHasNone() throws Exception {
        assertThat(inProcess(2, "").compile(quick(c("int f(void) { return 1; }", "--target=x86_64-apple-macos11"))))
                .isEmpty();
    }
}
