package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code System.load} keeps a library from doing to the JVM. */
@InProcess("its signals and stacks")
class JvmStateTest extends SessionFixture {
    /** An inner function whose address is taken runs from the stack. */
    private static final String TRAMPOLINE = """
            __attribute__((noipa)) static int apply(int (*function)(void)) { return function(); }
            int nested(void) { volatile int seven = 7; int inner(void) { return seven; } return apply(inner); }
            """;

    private static volatile double smallest = Double.MIN_NORMAL;
    private static volatile double third = 3;

    private static boolean arithmeticIsRight() {
        return Double.doubleToRawLongBits(smallest / 4) != 0
                && Double.doubleToRawLongBits(1 / third) == 0x3fd5555555555555L;
    }

    @Test
    @OwnJvm
    void floatingPointModesOutlastConstructorsAndDestructors() {
        Path object = cxx("modes", """
                #include <fenv.h>
                static void spoil() { fesetround(FE_UPWARD); }
                AT_START(spoil()) AT_EXIT(spoil())
                static struct Static { ~Static() { spoil(); } } object;
                static thread_local struct Own { int n = 1; ~Own() { spoil(); } } own;
                API int touch() { return own.n; }
                API int JNI_OnLoad() { spoil(); return 0x10008; }
                """, "-fPIC");
        shop.shell("ld -r modes.o $(gcc -print-file-name=crtfastmath.o) -o fast.o; g++ -shared fast.o -o libfast.so")
                .output();
        for (Path input : List.of(object, shop.path("fast.o"), shop.path("libfast.so"))) {
            try (Library linked = newLibrary("modes")) {
                linked.add(input);
                assertThat(callInt(linked, "touch")).isOne();
                assertThat(arithmeticIsRight()).as("after starting %s", input).isTrue();
            }
            assertThat(arithmeticIsRight()).as("after closing %s", input).isTrue();
        }
        library.add(object);
        library.exportTo(MethodHandles.lookup());
        assertThat(List.of(arithmeticIsRight(), join(start(JvmStateTest::arithmeticIsRight))))
                .containsOnly(true);
    }

    private static int descend(int depth) {
        return depth < 0 ? 0 : descend(depth + 1) + 1;
    }

    private void assertRunsAndKeepsGuards(Path file) {
        library.add(file);
        assertThat(callInt(library, "run")).isEqualTo(7);
        assertThatThrownBy(() -> descend(0)).isInstanceOf(StackOverflowError.class);
    }

    @Test
    @OwnJvm("-XX:-PrintWarnings")
    void libraryGetsItsExecutableStackAndTheJvmKeepsItsGuards() {
        assertRunsAndKeepsGuards(
                shared("libnested.so", c("nested", TRAMPOLINE + "int run(void) { return nested(); }", "-fPIC")));
    }

    private Path userOfTrampolines(String runPath) {
        shared("libnested.so", c("nested", TRAMPOLINE, "-fPIC"));
        c("user", "int nested(void); int run(void) { return nested(); }", "-fPIC");
        shop.shell("gcc -shared user.o -L. -lnested '-Wl,-rpath," + runPath + "' -o libuser.so")
                .output();
        return shop.path("libuser.so");
    }

    @Test
    @OwnJvm("-XX:-PrintWarnings")
    void soDoesADependency() {
        assertRunsAndKeepsGuards(userOfTrampolines("$ORIGIN"));
    }

    /** Only the loader knows what the token stands for, which differs between systems. */
    @Test
    @OwnJvm("-XX:-PrintWarnings")
    void soDoesOneThatTenonCannotFind() {
        Path user = userOfTrampolines("$ORIGIN/$LIB");
        shop.shell(
                        "for lib in lib lib64 lib/$(gcc -print-multiarch); do mkdir -p $lib; cp libnested.so $lib; done; rm libnested.so")
                .output();
        assertRunsAndKeepsGuards(user);
    }
}
