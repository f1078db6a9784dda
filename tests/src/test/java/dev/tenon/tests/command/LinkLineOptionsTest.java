package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each option of the link line, by its effect on the program. */
class LinkLineOptionsTest extends Toolbox {
    private static final String ANNOUNCE =
            "int NAME; __attribute__((constructor)) static void up(void) { printf(\"%s \", __FILE__); }";

    @Test
    void wholeArchiveLinksEveryMemberUntilItIsSwitchedOff() {
        emptyMain();
        shop.archive("liball.a", announcer("oak"), announcer("elm"));
        shop.archive("libnone.a", announcer("ash"));
        assertPrints("main.o -Wl,--whole-archive liball.a -Wl,--no-whole-archive libnone.a", "oak.c elm.c ");
        assertPrints("main.o -Wl,--push-state,--whole-archive libnone.a -Wl,--pop-state liball.a", "ash.c ");
    }

    @Test
    void groupIsSearchedAgainBeforeWhatFollowsIt() {
        c("main", "int ping(void); int main(void) { printf(\"%d\", ping()); }");
        shop.archive("libback.a", c("back", "int pong(void) { return 1; }"));
        shop.archive("libping.a", c("ping", "int pong(void); int ping(void) { return pong(); }"));
        shop.archive("libafter.a", c("after", "int pong(void) { return 2; }"));
        assertPrints("main.o -Wl,--start-group libback.a libping.a -Wl,--end-group libafter.a", "1");
        assertPrints("main.o libback.a libping.a libafter.a", "2");
    }

    @Test
    void objectsBetweenStartLibAndEndLibAreLinkedByNeed() {
        c("main", "extern int elm; int main(void) { return elm; }");
        announcer("oak");
        announcer("elm");
        announcer("ash");
        assertPrints("-fuse-ld=gold main.o -Wl,--start-lib oak.o elm.o -Wl,--end-lib ash.o", "elm.c ash.c ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-u elm -u absent", "-Xlinker --undefined=elm"})
    void undefinedOptionPullsInAMember(String option) {
        emptyMain();
        shop.archive("libwoods.a", announcer("oak"), announcer("elm"));
        assertPrints("main.o libwoods.a " + option, "elm.c ");
    }

    @Test
    void defsymDefinesNumbersAndAliases() {
        c("main", """
                extern int magic, second;
                int table[] = {1, 2}, *volatile values[] = {&magic, &second}, run(void);
                int main(void) { printf("%p %d %d", values[0], *values[1], run()); }""");
        shop.archive("libreal.a", c("real", "int real(void) { return 3; }"));
        assertPrints(
                "-no-pie main.o -Wl,--defsym,magic=0x2a,--defsym=second=table+4,--defsym=run=real libreal.a",
                "0x2a 2 3");
    }

    @Test
    void wrapRedirectsOnlyUndefinedReferences() {
        c("price", "__attribute__((noipa)) int price(void) { return 1; } int inside(void) { return price(); }");
        c("main", """
                int price(void), __real_price(void), inside(void);
                void *__real_malloc(size_t);
                int __wrap_price(void) { return __real_price() + 10; }
                void *__wrap_malloc(size_t size) { printf("malloc(%zu) ", size); return __real_malloc(size); }
                int main(void) { free(malloc(7)); printf("%d %d", price(), inside()); }""", "-fno-builtin");
        shop.archive("libprice.a", shop.path("price.o"));
        assertPrints("main.o libprice.a -Wl,--wrap=price -Xlinker --wrap -Xlinker malloc", "malloc(7) 11 1");
    }

    @Test
    void gcSectionsForgivesTheReferencesOfDeadCode() {
        cxx("main", """
                int missing();
                int dead() { try { return missing(); } catch (int n) { return n; } }
                __attribute__((constructor)) static void up() { printf("up "); }
                __attribute__((section("kept"), used)) static int entry = 5;
                extern int __start_kept[];
                int main() { try { throw __start_kept[0]; } catch (int n) { printf("%d", n); } }""", "-ffunction-sections");
        assertPrints("main.o -Wl,--gc-sections -lstdc++", "up 5");
        assertThat(errorsOf("run main.o -lstdc++")).contains("undefined symbol 'missing()'");
    }

    @Test
    void gcSectionsKeepsWhatIsRetainedOrImportedByASharedLibrary() {
        c("plugin", "int host(void); int plugin(void) { return host(); }", "-fPIC");
        shared("plugin");
        c("main", """
                int plugin(void);
                int host(void) { return 4; }
                int main(void) { printf("%d", plugin()); }""", "-ffunction-sections");
        c("retained", "int missing(void); __attribute__((retain, used)) int kept(void) { return missing(); }");
        assertPrints("main.o -Wl,--gc-sections ./libplugin.so", "4");
        assertThat(errorsOf("run main.o retained.o -Wl,--gc-sections ./libplugin.so"))
                .contains("'missing'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -lkind                               | shared
            -l:libkind.a                         | static
            -Wl,-Bstatic -lkind -Wl,-Bdynamic    | static
            -Wl,-Bstatic -Wl,-Bdynamic -lkind    | shared
            -static -lkind -lm                   | static
            """)
    void sharedLibraryIsPreferredUnlessStaticIsAskedFor(String options, String expected) {
        staticAndSharedKind();
        assertPrints("main.o -L. -Wl,-rpath,. " + options, expected);
    }

    @Test
    void earlierFolderWinsWhateverItHoldsAndWhereverItIsNamed() {
        staticAndSharedKind();
        sh("mkdir first second; mv libkind.a first; mv libkind.so second");
        assertPrints("main.o -lkind -L first -Lsecond", "static");
    }

    @Test
    void libraryPathVariableAddsFolders() {
        staticAndSharedKind();
        sh("mkdir lib; mv libkind.a lib");
        assertThat(sh("LIBRARY_PATH=absent:lib '%s' run main.o -lkind".formatted(TENON)))
                .isEqualTo("static");
    }

    @Test
    void rpathFindsWhatASharedLibraryNeeds() {
        c("lower", "int lower(void) { return 5; }", "-fPIC");
        c("upper", "int lower(void); int upper(void) { return lower() + 1; }", "-fPIC");
        shared("lower", "-Wl,-soname,liblower.so");
        shared("upper", "-L. -llower");
        sh("mkdir private; mv liblower.so private");
        c("main", "int upper(void); int main(void) { printf(\"%d\", upper()); }");
        assertPrints("main.o ./libupper.so -Wl,--disable-new-dtags,-rpath,\"$PWD/private\"", "6");
    }

    @Test
    void unusedSharedLibraryStartsOnlyWithNoAsNeeded() {
        emptyMain();
        c("idle", ANNOUNCE, "-fPIC");
        shared("idle");
        assertPrints("main.o ./libidle.so", "");
        assertPrints("main.o -Wl,--no-as-needed ./libidle.so", "idle.c ");
    }

    @Test
    void muldefsLetsTheFirstDefinitionWin() {
        c("main", "extern int value; int main(void) { printf(\"%d\", value); }");
        c("one", "int value = 1;");
        c("two", "int value = 2;");
        assertPrints("main.o two.o one.o -z muldefs", "2");
    }

    @Test
    void fastMathFlushesDenormalsToZero() {
        c("main", "volatile double tiny = 1e-308; int main(void) { tiny /= 100; printf(\"%d\", tiny == 0); }");
        assertPrints("main.o -ffast-math", "1");
    }

    @Test
    void openMpOptionLinksItsRuntime() {
        c("main", """
                int main(void) {
                    int threads = 0;
                    #pragma omp parallel num_threads(3) reduction(+ : threads)
                    threads++;
                    printf("%d", threads);
                }""", "-fopenmp");
        assertPrints("main.o -fopenmp", "3");
    }

    @Test
    void outputOfPkgConfigIsALinkLine() {
        c("main", """
                const char *png_get_copyright(void *), *sqlite3_errstr(int);
                int main(void) { printf("%.6s %s", png_get_copyright(NULL) + 1, sqlite3_errstr(0)); }""");
        assertPrints("main.o $(pkg-config --static --cflags --libs libpng sqlite3 libcrypto)", "libpng not an error");
    }

    @Test
    void optionsThatOnlyShapeAnOutputFileAreAccepted() {
        c("main", "int main(void) { printf(\"ran\"); }");
        assertPrints(
                "-O2 -g -Wall -pthread -rdynamic -pie -s -static-libgcc -z now -Wl,-z,relro,-O1,--build-id=sha1"
                        + " -Wl,--hash-style=gnu -Xlinker --export-dynamic -Wl,--no-undefined main.o -o unwritten",
                "ran");
        assertThat(shop.path("unwritten")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--frobnicate", "-Wl,--frobnicate", "-shared", "-pg", "-m32", "-nostdlib"})
    void unknownOrImpossibleOptionIsAnErrorThatNamesIt(String option) {
        emptyMain();
        assertThat(errorsOf("run main.o " + option)).contains(option.replace("-Wl,", ""));
    }

    @Test
    void responseFilesNestAndQuote() {
        emptyMain();
        announcer("oak");
        sh("mv oak.o 'white oak.o'");
        shop.write("outer", "main.o\n@inner");
        shop.write("inner", "'white oak.o'\r\n");
        assertPrints("@outer", "oak.c ");
    }

    private void emptyMain() {
        c("main", "int main(void) {}");
    }

    private Path announcer(String name) {
        return c(name, ANNOUNCE, "-DNAME=" + name);
    }

    private void staticAndSharedKind() {
        c("main", "extern const char *kind; int main(void) { printf(\"%s\", kind); }");
        shop.archive("libkind.a", c("static", "const char *kind = \"static\";"));
        c("kind", "const char *kind = \"shared\";", "-fPIC");
        shared("kind");
    }
}
