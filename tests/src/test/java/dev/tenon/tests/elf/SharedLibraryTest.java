package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import org.junit.jupiter.api.Test;

/** Shared libraries on a program's link line, and what they see of the program. */
class SharedLibraryTest extends Toolbox {
    @Override
    protected boolean isAboutRunningProcess() {
        return true;
    }

    @Test
    void libraryImportsTheProgramsFunctionsAndData() {
        c("plugin", "extern int base; int scale(int); int plugin(void) { return scale(base++); }", "-fPIC");
        shared("plugin");
        c("main", """
                int base = 4, plugin(void);
                int scale(int n) { return 10 * n; }
                int main(void) { printf("%d ", plugin()); printf("%d", base); }""");
        assertPrints("main.o ./libplugin.so", "40 5");
    }

    @Test
    void librarysConstructorAndDestructorCallTheProgram() {
        c("plugin", """
                void note(const char *);
                __attribute__((constructor)) static void up(void) { note("up"); }
                __attribute__((destructor)) static void down(void) { note("down"); }""", "-fPIC");
        shared("plugin", "-Wl,-z,now");
        c("main", """
                const char *format = "%s %d ";
                static __thread int notes = 1;
                void note(const char *text) { printf(format, text, notes++); }
                int main(void) { note("main"); }""");
        assertPrints("main.o -Wl,--no-as-needed ./libplugin.so", "up 1 main 2 down 3 ");
    }

    @Test
    void librarysConstructorUsesTheProgramWhichCallsBack() {
        c("plugin", """
                int host(void), result;
                int helper(void) { return 20; }
                __attribute__((constructor)) static void up(void) { result = host(); }""", "-fPIC");
        shared("plugin");
        c("main", """
                extern int result, helper(void);
                int host(void) { return helper() + 1; }
                int main(void) { printf("%d", result); }""");
        assertPrints("main.o ./libplugin.so", "21");
    }

    @Test
    void librarysReferencePullsInAMember() {
        c("plugin", "int member(void); int plugin(void) { return member(); }", "-fPIC");
        shared("plugin");
        shop.archive("libmember.a", c("member", "int member(void) { return 8; }"));
        c("main", "int plugin(void); int main(void) { printf(\"%d\", plugin()); }");
        assertPrints("main.o ./libplugin.so libmember.a", "8");
    }

    @Test
    void programsDefinitionOverridesTheLibrarysOwn() {
        c("plugin", """
                __attribute__((weak)) int setting = 1;
                int hook(void) { return 1; }
                int hidden(void) { return 1; }
                void show(void) { printf("%d %d %d", setting, hook(), hidden()); }""", "-fPIC");
        shared("plugin");
        c("main", """
                __attribute__((weak)) int setting = 2;
                int hook(void) { return 2; }
                __attribute__((visibility("hidden"))) int hidden(void) { return 2; }
                void show(void);
                int main(void) { setting++; show(); }""");
        assertPrints("main.o ./libplugin.so", "3 2 1");
    }

    @Test
    void firstSupplierWinsAmongLibrariesAndArchives() {
        c("one", "int a(void) { return 1; }", "-fPIC");
        c("three", "int a(void) { return 3; } int b(void) { return 3; } int c(void) { return 3; }", "-fPIC");
        shared("one");
        shared("three");
        shop.archive("libtwo.a", c("a", "int a(void) { return 2; }"), c("b", "int b(void) { return 2; }"));
        c("main", "int a(void), b(void), c(void); int main(void) { printf(\"%d%d%d\", a(), b(), c()); }");
        assertPrints("main.o ./libone.so libtwo.a ./libthree.so", "123");
    }

    @Test
    void libraryImportsFromAnotherOnTheLine() {
        c("upper", "int lower(void); int upper(void) { return lower() + 1; }", "-fPIC");
        c("lower", "int lower(void) { return 5; }", "-fPIC");
        shared("upper");
        shared("lower");
        c("main", "int upper(void); int main(void) { printf(\"%d\", upper()); }");
        assertPrints("main.o ./libupper.so ./liblower.so", "6");
    }

    @Test
    void libraryFindsWhatItNeedsThroughItsOwnOrigin() {
        c("lower", "int host(void); int lower(void) { return host(); }", "-fPIC");
        c("upper", "int lower(void); int upper(void) { return lower() + 1; }", "-fPIC");
        shared("lower");
        shared("upper", "-L. -llower '-Wl,-rpath,$ORIGIN/private'");
        sh("mkdir -p lib/private; mv libupper.so lib; mv liblower.so lib/private");
        c("main", "int upper(void); int host(void) { return 5; } int main(void) { printf(\"%d\", upper()); }");
        assertPrints("main.o lib/libupper.so", "6");
    }

    @Test
    void libraryOnTheLineOverridesTheCLibrary() {
        c("dice", "int rand(void) { return 4; }", "-fPIC");
        c("user", "int roll(void) { return rand(); }", "-fPIC");
        shared("dice");
        shared("user");
        c("main", "int roll(void); int main(void) { printf(\"%d %d\", rand(), roll()); }");
        assertPrints("main.o ./libdice.so ./libuser.so", "4 4");
    }

    @Test
    void librarysUndefinedNameIsAnError() {
        c("plugin", "int missing(void); int plugin(void) { return missing(); }", "-fPIC");
        shared("plugin");
        c("main", "int plugin(void); int main(void) { return plugin(); }");
        assertThat(errorsOf("run main.o ./libplugin.so")).contains("libplugin.so", "missing");
        assertThat(errorsOf("link main.o ./libplugin.so")).contains("libplugin.so", "missing");
    }

    @Test
    void libraryWhoseDependencyIsGoneNamesIt() {
        c("lower", "int lower(void) { return 5; }", "-fPIC");
        c("upper", "int lower(void); int upper(void) { return lower() + 1; }", "-fPIC");
        shared("lower");
        shared("upper", "-L. -llower; rm liblower.so");
        c("main", "int upper(void); int main(void) { return upper(); }");
        assertThat(errorsOf(IN_EXECUTOR + "main.o ./libupper.so")).contains("libupper.so", "liblower.so");
        Outcome byTheLoader = shop.tenon("run main.o ./libupper.so");
        assertThat(byTheLoader.status()).isEqualTo(127);
        assertThat(byTheLoader.err()).contains("liblower.so");
    }

    @Test
    void libraryOpenedLaterImportsTheProgramsNames() {
        c("plugin", "int host(void); int plugin(void) { return host() + 1; }", "-fPIC");
        shared("plugin");
        c("main", """
                int host(void) { return 6; }
                int main(void) {
                    void *handle = dlopen("./libplugin.so", RTLD_NOW);
                    printf("%d", handle ? ((int (*)(void))dlsym(handle, "plugin"))() : puts(dlerror()));
                }""");
        assertPrints("-rdynamic main.o", "7");
    }

    @Test
    void librarysDlsymSeesTheProgram() {
        c(
                "plugin",
                "void *lookup(void) { void *volatile found = dlsym(RTLD_DEFAULT, \"mine\"); return found; }",
                "-fPIC");
        shared("plugin");
        c("main", "int mine; void *lookup(void); int main(void) { printf(\"%d\", lookup() == &mine); }");
        assertPrints("-rdynamic main.o ./libplugin.so", "1");
    }

    @Test
    void dlsymSeesTheProgramsExportedNames() {
        c("main", """
                int exported = 3;
                __attribute__((visibility("hidden"))) int hidden = 4;
                int main(void) {
                    printf("%d", dlsym(RTLD_DEFAULT, "exported") == &exported);
                    printf("%d", dlsym(dlopen(NULL, RTLD_NOW), "main") == main);
                    printf("%d", dlsym(RTLD_DEFAULT, "puts") == puts);
                    printf("%d", dlsym(RTLD_DEFAULT, "hidden") == NULL && dlerror() != NULL);
                }""");
        assertPrints("-rdynamic main.o", "1111");
    }

    @Test
    void dlsymSeesTheProgramsThreadLocals() {
        c("main", "__thread int mine; int main(void) { printf(\"%d\", dlsym(RTLD_DEFAULT, \"mine\") == &mine); }");
        assertPrints("-rdynamic main.o", "1");
    }

    @Test
    void dlsymNextFindsTheFunctionThatTheProgramShadows() {
        c("main", """
                __attribute__((noipa)) int getpagesize(void) { return ((int (*)(void))dlsym(RTLD_NEXT, "getpagesize"))() + 1; }
                int main(void) { printf("%d", getpagesize()); }""");
        assertPrints("main.o", "4097");
    }

    @Test
    void dladdrNamesTheProgramsFunctionsAndVariables() {
        c("main", """
                int table[8] = {1};
                int main(void) {
                    Dl_info code, data;
                    if (!dladdr((char *)main + 3, &code) || !dladdr(table + 5, &data)) return 1;
                    printf("%s %d %s %d", code.dli_sname, code.dli_saddr == main, data.dli_sname, data.dli_saddr == table);
                }""");
        assertPrints("-rdynamic main.o", "main 1 table 1");
    }
}
