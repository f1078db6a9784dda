package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code dlsym} and {@code dladdr} tell linked code. */
class DynamicLookupTest extends SessionFixture {
    private static final String HEADERS = "#define _GNU_SOURCE\n#include <dlfcn.h>\n";
    private static final String CALL_TARGET =
            HEADERS + "int run(void) { int (*f)(void) = dlsym(RTLD_DEFAULT, \"target\"); return f ? f() : -1; }";

    @Test
    void dlsymFindsANameOfTheCallersLibraryEvenIfItIsNotLinkedYet() {
        Path caller = c("caller", CALL_TARGET);
        library.add(caller);
        library.add(c("target", "int target(void) { return 5; }"));
        Library other = newLibrary("other");
        other.add(caller);
        assertThat(List.of(callInt(library, "run"), callInt(other, "run"))).containsExactly(5, -1);
    }

    @Test
    void dlsymForgetsUnloadedNames() {
        library.add(c("caller", CALL_TARGET));
        try (Unit _ = library.add(c("target", "int target(void) { return 5; }"))) {
            assertThat(callInt(library, "run")).isEqualTo(5);
        }
        assertThat(callInt(library, "run")).isEqualTo(-1);
    }

    @Test
    void dlsymFindsTheCLibraryAndSetsDlerrorOnlyOnFailure() {
        library.add(c("a", HEADERS + """
                int getpid(void), own;
                int run(void) {
                    int found = dlsym(RTLD_DEFAULT, "getpid") == getpid && dlsym(RTLD_DEFAULT, "own") == &own && !dlerror();
                    int next = dlsym(RTLD_NEXT, "getpid") == getpid && !dlsym(RTLD_NEXT, "own");
                    int absent = !dlsym(RTLD_DEFAULT, "absent") && dlerror();
                    return 100 * found + 10 * next + absent;
                }
                """));
        assertThat(callInt(library, "run")).isEqualTo(111);
    }

    @Test
    void dladdrNamesLinkedCodeAndTheCLibrary() {
        library.add("mine.o", bytes(c("a", HEADERS + """
                int qsort();
                int run(void) {
                    Dl_info own, theirs;
                    if (!dladdr((char *)run + 3, &own) || !dladdr(qsort, &theirs)) return -1;
                    note(own.dli_fname); note(own.dli_sname); note(theirs.dli_sname);
                    return own.dli_saddr == run;
                }
                """)));
        assertThat(callInt(library, "run")).isEqualTo(1);
        assertThat(notes).containsExactly("mine.o", "run", "qsort");
    }

    @Test
    void dladdrGivesTheFileOfEveryKindOfAddress() {
        Path member = c("a", HEADERS + """
                static int data = 1, zeros[9];
                static const int constant[] = {1, 2};
                static char large[3L << 30];
                __attribute__((section("listed"), used)) static int element = 1;
                extern int __start_listed[];
                static int own(void) { return 1; }
                static void *choose(void) { return own; }
                int chosen(void) __attribute__((ifunc("choose")));
                static void describe(const void *address) {
                    Dl_info info;
                    note(!dladdr(address, &info) ? "unknown" : info.dli_sname ? info.dli_sname : info.dli_fname);
                }
                int run(void) {
                    const void *all[] = {&data, zeros + 8, constant + 1, "text", large + 99, __start_listed, own, &all};
                    for (int i = 0; i < 8; i++) describe(all[i]);
                    Dl_info info;
                    note(dladdr(chosen, &info) ? info.dli_fname : "unknown");
                    return 0;
                }
                AT_EXIT(describe(&data))
                """, "-fPIC", "-mcmodel=medium");
        library.add("libmine.a", bytes(shop.archive("libmine.a", member)));
        callInt(library, "run");
        library.close();
        assertThat(notes)
                .hasSize(10)
                .filteredOn(name -> !name.equals("libmine.a"))
                .containsExactly("unknown");
        assertThat(notes.get(7)).as("the stack").isEqualTo("unknown");
    }

    @Test
    void dladdrGivesCxxAndReplaceableFunctionsTheirPlainNames() {
        library.addReplaceable("mine.o", bytes(cxx("a", """
                #include <dlfcn.h>
                int twice(int x) { return 2 * x; }
                API int run() {
                    Dl_info info;
                    if (!dladdr((void *)twice, &info) || !info.dli_sname) return -1;
                    note(info.dli_fname); note(info.dli_sname);
                    return info.dli_saddr == twice;
                }
                """)));
        assertThat(callInt(library, "run")).isEqualTo(1);
        assertThat(notes).containsExactly("mine.o", "_Z5twicei");
    }

    @Test
    void dladdrGivesTheFileInAForkedChild() {
        c("a", HEADERS + """
                #include <string.h>
                #include <sys/wait.h>
                #include <unistd.h>
                int run(void) {
                    Dl_info info;
                    int status, child = fork();
                    if (!child) { alarm(20); _exit(!dladdr(run, &info) || strcmp(info.dli_fname, "a.o") || info.dli_sname); }
                    waitpid(child, &status, 0);
                    return status;
                }
                """);
        assertThat(shop.java(List.of(), Embedder.class, "a.o", "run").output()).isEqualTo("run = 0\n");
    }

    @Test
    void dlsymInAForkedChildDoesNotCallJava() {
        c("a", HEADERS + """
                #include <sys/wait.h>
                #include <unistd.h>
                int run(void) {
                    int status, child = fork();
                    if (!child) { alarm(20); _exit(dlsym(RTLD_DEFAULT, "getpid") == getpid ? 0 : 1); }
                    waitpid(child, &status, 0);
                    return status;
                }
                """);
        assertThat(shop.java(List.of(), Embedder.class, "a.o", "run").output()).isEqualTo("run = 0\n");
    }
}
