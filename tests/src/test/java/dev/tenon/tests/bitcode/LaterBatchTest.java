package dev.tenon.tests.bitcode;

import static dev.tenon.core.InputOption.INLINABLE;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import org.junit.jupiter.api.Test;

/** What was compiled for one batch must still be right for the next. */
class LaterBatchTest extends IrFixture {
    @Test
    void hiddenNameSurvivesBeingOptimizedTogether() {
        String util = "__attribute__((visibility(\"hidden\"))) int util(void)";
        Library library = library(inProcess().optimizeTogether(true));
        library.add(archive(
                "lib.a",
                bitcode("a", util + "; int a(void) { return util(); }"),
                bitcode("b", util + "; int b(void) { return util(); }"),
                bitcode("util", util + " { static int calls; return ++calls; }")));
        assertThat(callInt(library, "a")).isEqualTo(1);
        assertThat(callInt(library, "b")).isEqualTo(2);
    }

    @Test
    void unitThatIsNotLinkedForgetsAHelperThatHasClosed() {
        Library library = library();
        Unit old = library.add(bitcode("old", "int helper(void) { return 1; }"), INLINABLE);
        library.add(bitcode("kernel", "int helper(void); int run(void) { return helper(); }"));
        library.check();
        old.close();
        library.add(bitcode("new", "int helper(void) { return 2; }"), INLINABLE);
        assertThat(callInt(library, "run")).isEqualTo(2);
    }
}
