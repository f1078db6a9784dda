package dev.tenon.tests.elf;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What collectors and language runtimes read of their process. {@code ./check hosts runtimes} runs real ones. */
class LanguageRuntimeTest extends Toolbox {
    private static final String SEGMENTS = """
            #include <link.h>
            static int flags_in(struct dl_phdr_info *module, size_t size, void *address) {
                for (const ElfW(Phdr) *at = module->dlpi_phdr; at < module->dlpi_phdr + module->dlpi_phnum; at++)
                    if (at->p_type == PT_LOAD && (uintptr_t)address - module->dlpi_addr - at->p_vaddr < at->p_memsz)
                        return at->p_flags;
                return 0;
            }
            static int flags_at(const void *address) { return dl_iterate_phdr(flags_in, (void *)address); }
            """;

    private static final String WALK = """
            #include <sys/auxv.h>
            static int found;
            __attribute__((constructor)) static void walk(int count, char **words, char **variables) {
                if (((long *)words)[-1] != count || words + count + 1 != variables) return;
                for (char **own = environ; *own; own++)
                    if (*variables++ != *own) return;
                for (unsigned long *pair = (unsigned long *)(variables + 1); !*variables && pair[0]; pair += 2)
                    found += (pair[0] == AT_PAGESZ || pair[0] == AT_RANDOM) && pair[1] == getauxval(pair[0]);
            }
            int walked(void) { return found; }
            """;

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC", "-fno-pic", "-mcmodel=medium"})
    void segmentsSayWhatTheyHoldAndCanBeRead(String flag) {
        Path object = c("segments", SEGMENTS + """
                int filled = 1;
                char blank[1 << 20];
                const int fixed = 2;
                static int scan(struct dl_phdr_info *module, size_t size, void *total) {
                    for (const ElfW(Phdr) *at = module->dlpi_phdr; at < module->dlpi_phdr + module->dlpi_phnum; at++)
                        for (size_t i = 0; at->p_type == PT_LOAD && at->p_flags & PF_W && i < at->p_memsz; i += 4096)
                            *(volatile int *)total += *(volatile char *)(module->dlpi_addr + at->p_vaddr + i);
                    return 0;
                }
                int run(void) {
                    dl_iterate_phdr(scan, &(int){0});
                    return flags_at(run) * 1000 + flags_at(&fixed) * 100 + flags_at(&filled) * 10
                        + flags_at(blank + sizeof blank - 1);
                }""", flag);
        try (Session session = Session.open()) {
            Library library = session.newLibrary("segments");
            library.add(object);
            assertThat(callInt(library, "run")).isEqualTo(5466);
        }
    }

    @Test
    void programsModuleHasItsThreadLocals() {
        c("main", SEGMENTS + """
                __thread int own[100] = {7};
                static int has_own(struct dl_phdr_info *module, size_t size, void *code) {
                    for (const ElfW(Phdr) *at = module->dlpi_phdr; at < module->dlpi_phdr + module->dlpi_phnum; at++)
                        if (at->p_type == PT_TLS && flags_in(module, size, code))
                            printf("%d %d %d", module->dlpi_tls_data == own, (int)at->p_memsz,
                                   *(int *)(module->dlpi_addr + at->p_vaddr));
                    return 0;
                }
                int main(void) { own[0]++; return dl_iterate_phdr(has_own, main); }""", "-fPIC");
        assertPrints("main.o", "1 400 7");
    }

    @Test
    void embeddedInitializerFindsThePresentEnvironmentAndTheAuxiliaryVector() {
        Path walk = c("walk", WALK + """
                int set(void) { return setenv("TENON_TEST_VARIABLE", "1", 1); }
                int unset(void) { return unsetenv("TENON_TEST_VARIABLE"); }""");
        assertThat(shop.java(List.of(), Walker.class, walk.toString()).output()).isEqualTo("222");
    }

    @Test
    void sharedLibrarysInitializerGetsTheProgramsArguments() {
        c("walk", WALK + """
                __attribute__((constructor)) static void show(int count, char **words) {
                    printf("%d %s ", count, words[count - 1]);
                }""", "-fPIC");
        shared("walk");
        c("main", "int walked(void); int main(void) { printf(\"%d\", walked()); }");
        assertThat(shop.tenon("run main.o ./libwalk.so -- one two").output()).isEqualTo("3 two 2");
    }

    /** The compilers of Rust, Haskell and D all write {@code -lc}, which brings the loader's own file onto the line. */
    @ParameterizedTest
    @ValueSource(strings = {"", "-lc"})
    void programSeesItsOwnStackAndOneLoader(String library) {
        c("deep", """
                extern char *__libc_stack_end;
                static __thread int count = 4;
                int next(void) { return ++count; }
                int is_near(char *frame) { return (size_t)(__libc_stack_end - frame) < 1 << 20; }""", "-fPIC");
        shared("deep");
        c("main", """
                extern char *__libc_stack_end;
                int next(void), is_near(char *);
                int main(void) {
                    char here;
                    struct sigaction action;
                    sigaction(SIGSEGV, NULL, &action);
                    printf("%d %d ", (size_t)(__libc_stack_end - &here) < 1 << 20, is_near(&here));
                    printf("%d %d", next(), action.sa_handler == SIG_DFL);
                }""");
        assertPrints("main.o ./libdeep.so " + library, "1 1 5 1");
    }

    /** Rust tells an overflow from other faults by its address. */
    @Test
    void stackOverflowsJustBelowTheBoundThatIsReported() {
        c("main", """
                static char *low, spare[1 << 16];
                static void fault(int number, siginfo_t *info, void *context) {
                    _exit((char *)info->si_addr < low && (char *)info->si_addr >= low - getpagesize() ? 7 : 1);
                }
                static int dive(volatile char *above) { volatile char here[64] = {1}; return dive(here) + *above; }
                int main(void) {
                    pthread_attr_t attributes;
                    pthread_getattr_np(pthread_self(), &attributes);
                    pthread_attr_getstack(&attributes, (void **)&low, &(size_t){0});
                    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
                    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
                    return dive(spare);
                }""", "-O0");
        assertEnds("main.o", 7, "");
    }

    @Test
    void embeddedReferenceAndLookupTakeTheDefaultVersion() {
        shop.write("versions", "TWO { global: edition; local: *; };");
        c("editions", """
                int retired(void) { return 1; }
                int current(void) { return 2; }
                __asm__(".symver retired, edition@\\n.symver current, edition@@TWO");""", "-fPIC");
        try (Session session = Session.open()) {
            Library library = session.newLibrary("versions");
            library.add(c("user", "int edition(void); int run(void) { return edition(); }"));
            library.add(shared("editions", "-Wl,--version-script=versions"));
            assertThat(callInt(library, "run")).isEqualTo(2);
            assertThat(callInt(library, "edition")).isEqualTo(2);
        }
    }

    /** Starts an object three times, and changes the environment in between. */
    static final class Walker {
        private Walker() {}

        public static void main(String[] arguments) {
            for (String change : new String[] {"set", "unset", "unset"}) {
                try (Session session = Session.open()) {
                    Library library = session.newLibrary("walk");
                    library.add(Path.of(arguments[0]));
                    System.out.print(callInt(library, "walked"));
                    assertThat(callInt(library, change)).isZero();
                }
            }
        }
    }
}
