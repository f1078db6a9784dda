package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A batch that is large enough to be shared between cores gives what a small one would. */
class LargeBatchTest extends SessionFixture {
    private static final int MEMBERS = 300;

    /** Member n adds n to what members 2n and 2n + 1 return. Every seventh goes through a slot, and its padding makes the part large. */
    private void addTree(String everyFiftieth) {
        for (int n = 1; n <= MEMBERS; n++) {
            StringBuilder code = new StringBuilder(".globl f" + n + "\nf" + n + ": .cfi_startproc\npush %rbx\n");
            code.append("mov $").append(n).append(", %ebx\n");
            for (int child = 2 * n; child <= Math.min(2 * n + 1, MEMBERS); child++) {
                code.append("call f").append(child).append("\nadd %eax, %ebx\n");
            }
            code.append(n % 7 == 0 ? "push f" + n + "@GOTPCREL(%rip)\npop %rax\n" : "");
            code.append(n % 50 == 0 ? everyFiftieth + n + "\n" : "");
            shop.write("m" + n + ".s", code + "mov %ebx, %eax\npop %rbx\nret\n.cfi_endproc\n.skip 512\n");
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

    @Test
    void resultIsTheSameAsWithOneCore() {
        addTree("# ");
        String oneCore = linkedBytes(1);
        assertThat(oneCore.lines()).hasSize(MEMBERS);
        assertThat(linkedBytes(2)).isEqualTo(oneCore);
    }

    private String linkedBytes(int cores) {
        return shop.java(List.of("-XX:ActiveProcessorCount=" + cores), LinkedBytes.class)
                .output();
    }

    /** Prints where each function lies, and its code, whose distances to slots show their order. */
    static final class LinkedBytes {
        @SuppressWarnings("restricted")
        public static void main(String[] arguments) {
            try (Session session = Session.open()) {
                Library tree = session.newLibrary("tree");
                tree.add(Path.of("libtree.a"));
                long root = tree.findOrThrow("f1").address();
                for (int n = 1; n <= MEMBERS; n++) {
                    MemorySegment code = tree.findOrThrow("f" + n).reinterpret(40);
                    System.out.println((code.address() - root) + " "
                            + HexFormat.of().formatHex(code.toArray(ValueLayout.JAVA_BYTE)));
                }
            }
        }
    }

    /** The part is then relocated while its thread is within dlopen, where no other can call dlsym. */
    @Test
    void sharedLibraryWhoseConstructorCallsTheBatch() {
        addTree("call from_shared");
        StringBuilder source = new StringBuilder("int f300(void); int seen; AT_START(seen = f300())");
        for (int n = 50; n <= MEMBERS; n += 50) {
            source.append("void from_shared").append(n).append("(void) {}");
        }
        library.add(shared("libcallback.so", c("callback", source.toString(), "-fPIC")));
        assertThat(callInt(library, "f1")).isEqualTo(MEMBERS * (MEMBERS + 1) / 2);
        assertThat(contents(library.findOrThrow("seen")).get(ValueLayout.JAVA_INT, 0))
                .isEqualTo(300);
    }

    @Test
    void memberThatWasOnlyReadAheadIsNotLinked() {
        library.add(c("early", "int f299(void) { return 0; }"));
        addTree("# ");
        assertThat(callInt(library, "f1")).isEqualTo(MEMBERS * (MEMBERS + 1) / 2 - 299);
    }
}
