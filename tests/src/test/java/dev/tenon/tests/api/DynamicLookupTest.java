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
