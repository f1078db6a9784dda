package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Inspection;
import dev.tenon.core.Library;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/**
 * Runs the tests of IR with the compiler and the libLLVM that the properties {@code tenon.clang} and {@code tenon.llvm} name.
 * {@code ./check hosts tools} does that for the oldest version and for the newest.
 */
class OtherLlvmCheck extends IrFixture {
    private static final String SYMBOLS = """
            asm(".text; .globl in_assembly; in_assembly: mov $5, %eax; ret");
            int in_assembly(void);
            char first[24], second[1000] __attribute__((aligned(64)));
            __attribute__((section("custom"), weak)) int placed = 2;
            __attribute__((visibility("hidden"))) __thread int local = 1;
            int run(void) { return in_assembly() + placed + local + first[23] + (long) second % 64; }
            """;

    @Nested
    class Together extends OptimizeTogetherTest {}

    @Nested
    class Inlinable extends InlinableTest {}

    @Nested
    class Initializers extends InitializerTest {}

    @Nested
    class LaterBatches extends LaterBatchTest {}

    @Nested
    class LinkerOptions extends LinkerOptionTest {}

    @Nested
    class Tiered extends TieredTest {}

    /** Only the table lists what assembly defines. */
    @Test
    void symbolTableIsRead() {
        Path module = bitcode("symbols", SYMBOLS, "-fcommon", "-fPIC");
        Path reference = shop.compile("clang-22", "reference.c", SYMBOLS, "-fcommon", "-fPIC");
        assertThat(Inspection.of(module).symbols())
                .filteredOn(name -> name.defined())
                .usingRecursiveFieldByFieldElementComparatorOnFields("name", "defined", "weak", "hidden")
                .isSubsetOf(Inspection.of(reference).symbols())
                .extracting(name -> name.name() + " " + name.size())
                .contains("in_assembly 0", "first 24", "second 1000", "placed 0", "local 0", "run 0");
        Library library = library();
        library.add(module);
        assertThat(callInt(library, "run")).isEqualTo(8);
    }

    @Test
    void bitcodeOfTheOldestCompilerIsCompiled() {
        Library library = library();
        library.add(shop.compile("clang-14", "old.c", SYMBOLS, "-flto", "-fPIC"));
        assertThat(callInt(library, "run")).isEqualTo(8);
    }

    // The next two depend on the enumerators that are passed to LLVM.

    @Test
    void invalidIrAndBadAssemblyAreErrors() {
        Library library = library();
        Path invalid = text("invalid", "define i32 @invalid() { %x = add i32 %x, 1 ret i32 %x }");
        library.add(bitcode("bad", "void bad(void) { asm(\"no_such_instruction\"); }"));
        assertThat(failureOf(() -> library.add(invalid))).hasMessageContaining("PHI");
        assertThat(failureOf(() -> library.find("bad"))).hasMessageContaining("no_such_instruction");
    }

    @Test
    void objectIsPositionIndependentAndHasTheCodeModelOfItsIr() {
        text("small", "@data = external global i32 define ptr @f() { ret ptr @data }");
        bitcode("large", "extern int data; int *f(void) { return &data; }", "-mcmodel=large", "-fPIC");
        assertThat(shell("tenon compile small.ll -o out.o; readelf -rW out.o").output())
                .contains("GOTPCREL");
        assertThat(shell("tenon compile large.o -o out.o; readelf -rW out.o").output())
                .contains("R_X86_64_GOT64");
    }
}
