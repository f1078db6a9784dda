package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.Test;

/** Lines and objects that expect other parts of the C and C++ runtimes than the process has. */
class SystemLibrariesTest extends Toolbox {
    /** All that gcc 13's header leaves in an object. `./check hosts tools` has the real compiler. */
    private static final String NEWER_IOSTREAM = """
            #include <ostream>
            namespace std { extern ostream cout; }
            asm(".globl _ZSt21ios_base_library_initv");
            """;

    @Test
    void streamsThatNothingWouldConstructAreRefused() {
        cxx("main", NEWER_IOSTREAM + "int main() { std::cout << 1; }");
        cxx("quiet", NEWER_IOSTREAM + "int main() { puts(\"no stream\"); }");
        sh("mkdir old; echo 'char _ZSt4cout[272], _ZNSolsEi[1];' | gcc -shared -xc - -o old/libstdc++.so");
        assertThat(errorsOf("run main.o -Lold -lstdc++")).contains("main.o: needs the libstdc++ of gcc 13.2", "CXX");
        assertPrints("quiet.o", "no stream\n");
    }

    @Test
    void loaderAndUnwinderOnTheLineAreThoseOfTheProcess() {
        c("main", """
                #include <link.h>
                #include <unwind.h>
                __thread int local = 7;
                static int count(struct dl_phdr_info *module, size_t size, void *name) {
                    local += strstr(module->dlpi_name, name) != 0;
                    return 0;
                }
                static _Unwind_Reason_Code stop(struct _Unwind_Context *frame, void *unused) { return _URC_END_OF_STACK; }
                int main(void) {
                    _Unwind_Backtrace(stop, 0);
                    dl_iterate_phdr(count, "ld-linux");
                    dl_iterate_phdr(count, "libgcc_s");
                    printf("%d", local);
                }
                """, "-fPIC");
        sh("cp \"$(gcc -print-file-name=libgcc_s.so.1)\" .");
        assertPrints("main.o ./libgcc_s.so.1 -lc", "9");
    }
}
