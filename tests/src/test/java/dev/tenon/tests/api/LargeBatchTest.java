package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A batch that is large enough to be shared between cores gives what a small one would. */
class LargeBatchTest extends SessionFixture {
    private static final int MEMBERS = 300;

    /** Member n adds n to what members 2n and 2n + 1 return. Every seventh goes through a slot, and so is not plain. */
    private void addTree(String everyFiftieth) {
        for (int n = 1; n <= MEMBERS; n++) {
            StringBuilder code = new StringBuilder(".globl f" + n + "\nf" + n + ": .cfi_startproc\npush %rbx\n");
            code.append("mov $").append(n).append(", %ebx\n");
            for (int child = 2 * n; child <= Math.min(2 * n + 1, MEMBERS); child++) {
                code.append("call f").append(child).append("\nadd %eax, %ebx\n");
            }
            code.append(n % 7 == 0 ? "push f1@GOTPCREL(%rip)\npop %rax\n" : "");
            code.append(n % 50 == 0 ? everyFiftieth + n + "\n" : "");
            shop.write("m" + n + ".s", code + "mov %ebx, %eax\npop %rbx\nret\n.cfi_endproc\n");
        }
        shop.shell("for f in m*.s; do as $f -o ${f%.s}.o; done; ar rcs libtree.a m*.o")
                .output();
        library.add(shop.path("libtree.a"));
    }

    @Test
    void everyMemberIsLinked() {
        addTree("# ");
        assertThat(callInt(library, "f1")).isEqualTo(MEMBERS * (MEMBERS + 1) / 2);
    }

    @Test
    void errorsComeInTheSameOrderEveryTime() {
        addTree("call absent");
        LinkException first = assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> library.find("f1"));
        assertThat(first.problems().stream().map(Problem::symbol))
                .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, MEMBERS / 50)
                        .mapToObj(i -> "absent" + 50 * i)
                        .toList());
        for (int attempt = 0; attempt < 20; attempt++) {
            assertThat(assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> library.find("f1")))
                    .hasMessage(first.getMessage());
        }
    }
}
