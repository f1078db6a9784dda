package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InitializerTest extends IrFixture {
    private static final String PRELUDE = "void note(int); static void one(void) { note(1); }\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "__attribute__((constructor)) static void up(void) { one(); }",
                "__attribute__((destructor)) static void down(void) { one(); }",
                "__attribute__((used, section(\".init_array\"))) static void (*entry)(void) = one;",
                "__attribute__((used, section(\".init_array.00200\"))) static void (*entry)(void) = one;",
                "__attribute__((used, section(\".fini_array\"))) static void (*entry)(void) = one;"
            })
    void initializerSymbolExistsBeforeCompilingAndStartsTheUnit(String source) {
        Library library = library(inProcess().cache(shop.path("cache"), 1 << 20));
        Unit unit = library.add(bitcode("starts", PRELUDE + source));
        String initializer = unit.initializerSymbol().orElseThrow();
        assertThat(shop.path("cache")).doesNotExist();
        assertThat(library.find(initializer)).isPresent();
        unit.close();
        assertThat(notes).containsExactly(1);
    }

    @Test
    void moduleWithNothingToStartHasNone() {
        assertThat(library().add(text("plain", ANSWER)).initializerSymbol()).isEmpty();
    }

    @Test
    void initializerSymbolOutlivesAConstructorThatIsOptimizedAway() {
        Library library = library();
        Unit unit = library.add(text("folded", """
                @value = global i32 0
                @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @up, ptr null}]
                define internal void @up() {
                  store i32 5, ptr @value
                  ret void
                }
                """));
        assertThat(library.find(unit.initializerSymbol().orElseThrow())).isPresent();
        assertThat(library.findOrThrow("value").get(JAVA_INT, 0)).isEqualTo(5);
    }

    @Test
    void moduleWithAConstructorStartsWithAnyLookup() {
        Library library = library();
        library.add(bitcode("eager", startAndStop(200)));
        library.add(shop.c("native", "int run(void) { return 0; }"));
        assertThat(library.find("run")).isPresent();
        assertThat(notes).containsExactly(200);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void prioritiesInterleaveWithThoseOfObjects(boolean together) {
        Library library = library(inProcess().optimizeTogether(together));
        library.add(bitcode("a", startAndStop(400) + startAndStop(101)));
        library.add(shop.c("b", startAndStop(300)));
        library.add(bitcode("c", startAndStop(200)));
        library.initialize();
        library.close();
        assertThat(notes).containsExactly(101, 200, 300, 400, -400, -300, -200, -101);
    }

    @Test
    void equalPrioritiesRunInTheOrderOfTheInputs() {
        String source = "void note(int); __attribute__((constructor)) static void up(void) { note(N); }";
        Library library = library();
        library.add(bitcode("a", source, "-DN=1"));
        library.add(shop.c("b", source, "-DN=2"));
        library.add(bitcode("c", source, "-DN=3"));
        library.initialize();
        assertThat(notes).containsExactly(1, 2, 3);
    }

    private static String startAndStop(int priority) {
        return """
                void note(int);
                __attribute__((constructor(N))) static void upN(void) { note(N); }
                __attribute__((destructor(N))) static void downN(void) { note(-N); }
                """.replace("N", Integer.toString(priority));
    }

    @Test
    void constructorThatAssemblyListsRunsThoughNothingRefersToItsModule() {
        Library library = library();
        library.add(bitcode("listed", """
                extern int started;
                __attribute__((used)) static void start(void) { started = 1; }
                asm(".pushsection .init_array, \\"aw\\"; .quad start; .popsection");
                asm(".pushsection remarks, \\"\\"; .byte 1; .popsection");
                """));
        library.add(bitcode("state", "int started; int get(void) { return started; }"));
        assertThat(callInt(library, "get")).isEqualTo(1);
    }
}
