package dev.tenon.tests.macho;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SectionTest extends MachOFixture {
    @Test
    void anInstructionAmongVariablesLeavesThemWritable() {
        machO("main.c", """
                __asm__(".data; _pattern: ret; .text");
                volatile int count = 1;
                int main(void) { count++; puts(count == 2 ? "written" : "lost"); }""");
        assertThat(run("main.o")).isEqualTo("written\n");
    }

    @Test
    void strippingSparesWhatIsReferencedDynamically() {
        machO("main.c", """
                int spared = 1, dropped = 2;
                __asm__(".desc _spared, 0x10");
                int main(void) { return 0; }""");
        sh("ld64.lld-22 -arch x86_64 -platform_version macos 11 11 -dead_strip main.o -o native");
        assertThat(sh("llvm-nm-22 native")).contains("spared").doesNotContain("dropped");
        assertThat(shop.tenon("link -dead_strip main.o -M").output())
                .contains("spared")
                .doesNotContain("dropped");
    }
}
