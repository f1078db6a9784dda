package dev.tenon.tests.macho;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LinkLineTest extends MachOFixture {
    private static final String MAIN = "int used(void); int main(void) { return used(); }";

    private void buildTwoArchives() {
        machO("main.c", MAIN);
        machO("used.c", "ANNOUNCE(\"used\") int used(void) { return 0; }");
        machO("idle.c", "ANNOUNCE(\"idle\")");
        machO("other.c", "ANNOUNCE(\"other\")");
        archive("libone.a", "idle.o used.o");
        archive("libtwo.a", "other.o");
    }

    @Test
    void forceLoadTakesOneArchiveWholeAndAllLoadTakesEvery() {
        buildTwoArchives();
        assertThat(run("main.o libone.a libtwo.a")).isEqualTo("used\n");
        assertThat(run("main.o -Wl,-force_load,libone.a libtwo.a")).isEqualTo("idle\nused\n");
        assertThat(run("main.o -L. -lone -force_load libtwo.a")).isEqualTo("used\nother\n");
        assertThat(run("main.o -L. -lone libtwo.a -all_load")).isEqualTo("idle\nused\nother\n");
    }

    @Test
    void anArchiveThatIsNamedTwiceGivesEachMemberOnce() {
        buildTwoArchives();
        assertThat(run("main.o -L. -lone libtwo.a ./libone.a -ltwo -all_load")).isEqualTo("idle\nused\nother\n");
        assertThat(run("main.o -force_load libone.a libone.a -force_load libone.a"))
                .isEqualTo("idle\nused\n");
        machO("class.m", "@interface Thing @end\n@implementation Thing @end");
        archive("libmore.a", "class.o");
        assertThat(errorsOf("link -ObjC libmore.a libmore.a"))
                .contains("Objective-C")
                .doesNotContain("duplicate");
        assertThat(errorsOf("link main.o libone.a -force_load libone.a")).contains("libone.a", "first mention");
    }

    @Test
    void aRequiredNameMustBeDefined() {
        buildTwoArchives();
        assertThat(run("-u used libone.a main.o")).isEqualTo("used\n");
        assertThat(errorsOf("run -u _used libone.a main.o")).contains("undefined symbol '_used'");
    }

    @Test
    void requestsAreSearchedAsTheyAreWritten() {
        buildTwoArchives();
        machO("rival.c", "ANNOUNCE(\"rival\") int used(void) { return 0; }");
        sh("mkdir Kit.framework");
        archive("Kit.framework/Kit", "rival.o");
        machO("asks.S", ".linker_option \"-lone\"\n.linker_option \"-framework\", \"Kit\"");
        assertThat(
                        sh(
                                "ld64.lld-22 -arch x86_64 -platform_version macos 11 11 -undefined dynamic_lookup main.o asks.o -L. -F. -why_load"))
                .contains("libone.a")
                .doesNotContain("Kit");
        assertThat(run("main.o asks.o -L. -F.")).isEqualTo("used\n");
    }

    @Test
    void librariesMayComeBeforeTheFirstObject() {
        buildTwoArchives();
        assertThat(run("-lm -lSystem -lpthread -lstdc++ -L. -lone main.o")).isEqualTo("used\n");
        assertThat(errorsOf("link -lz main.o")).contains("cannot find -lz");
    }

    @Test
    void staticFrameworkIsFoundByOptionAndByRequest() {
        buildTwoArchives();
        machO("asks.S", ".linker_option \"-framework\", \"Kit\"\n.linker_option \"-framework\", \"Foundation\"");
        sh("mkdir -p frameworks/Kit.framework; cp libone.a frameworks/Kit.framework/Kit");
        assertThat(run("main.o -Fframeworks -framework Kit")).isEqualTo("used\n");
        assertThat(run("main.o asks.o -Fframeworks")).isEqualTo("used\n");
    }

    @Test
    void requestedLibraryComesAfterTheWholeLineAndMayBeMissing() {
        buildTwoArchives();
        machO("asks.S", ".linker_option \"-lone\"\n.linker_option \"-lnowhere\"");
        machO("rival.c", "ANNOUNCE(\"rival\") int used(void) { return 0; }");
        archive("librival.a", "rival.o");
        assertThat(run("asks.o main.o -L. -lrival")).isEqualTo("rival\n");
    }

    @Test
    void inspectAndLinkReadAUniversalArchive() {
        buildTwoArchives();
        machO("asks.S", ".linker_option \"-lone\"");
        sh(
                "clang-22 --target=arm64-apple-macos11 -c used.c -o arm.o; llvm-ar-22 rcs arm.a arm.o; llvm-lipo-22 -create -fat64 arm.a libone.a -output both.a");
        assertThat(shop.tenon("inspect both.a asks.o").output())
                .containsSubsequence(
                        "both.a(used.o)", "Mach-O object", "x86-64", "__DATA,__mod_init_func", "used", "asks.o", "one");
        assertThat(shop.tenon("link --map --why main.o both.a").output()).contains("both.a(used.o)", "__TEXT,__text");
    }

    @Test
    void universalObjectAndArchiveWithoutIndexLink() {
        buildTwoArchives();
        sh(
                "clang-22 --target=arm64-apple-macos11 -c main.c -o arm.o; llvm-lipo-22 -create arm.o main.o -output both.o");
        sh("llvm-ar-22 --format=darwin rcS plain.a idle.o used.o");
        assertThat(run("both.o plain.a")).isEqualTo("used\n");
    }

    @Test
    void farVariableOfTheCLibraryIsReachedByRewriting() {
        machO(
                "main.S",
                ".globl _main\n_main: cmpl $1, _optind(%rip)\nsete %al\nmovl $41, _optind(%rip)\nmovzbl %al, %eax\nadd _optind(%rip), %eax\nret");
        machO(
                "cxx.S",
                ".globl _type\n_type: lea __ZTIi(%rip), %rax\nmov 8(%rax), %rdi\njmp _puts\n.mod_init_func\n.quad _type");
        Outcome outcome = shop.run(Map.of("JAVA_TOOL_OPTIONS", "-Xmx40g"), List.of(TENON, "run", "main.o", "cxx.o"));
        assertThat(outcome.out()).isEqualTo("i\n");
        assertThat(outcome.status()).isEqualTo(42);
    }
}
