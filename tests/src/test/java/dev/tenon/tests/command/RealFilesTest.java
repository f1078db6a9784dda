package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import org.junit.jupiter.api.Test;

/** Files as people have them. A shell makes and names them, so the locale of the tests' JVM does not matter. */
class RealFilesTest extends Toolbox {
    private Outcome script(String commands) {
        shop.write("script", "tenon() { LC_ALL=C '%s' \"$@\"; }\n%s".formatted(TENON, commands));
        return shop.shell("exec sh -e script");
    }

    @Test
    void pathsWithSpacesAndNamesInUtf8WorkInEveryKindOfInput() {
        Outcome outcome = script("""
                mkdir 'mé dir 木'; cd 'mé dir 木'
                echo 'int größe(void) { return 1; }' > 'ä b.c'; gcc -c 'ä b.c'; ar rcsT 'libthin ä.a' 'ä b.o'
                echo 'int 函数(void) { return 2; }' | gcc -xc -shared -fPIC - -o 'libö c.so'
                echo 'int 𝑓(void) { return 3; }' | clang-22 -xc -flto -c - -o 'ü d.bc'
                echo 'int größe(), 函数(), 𝑓(), printf(); int main() { printf("%d%d%d ", größe(), 函数(), 𝑓()); }' > 'mäin 1.c'
                export TMPDIR="$PWD" TENON_CACHE="$PWD/cä che"
                tenon run -w 'mäin 1.c' 'ü d.bc' -L "$PWD" '-lthin ä' '-lö c'
                ls 'cä che' | wc -l
                tenon inspect 'libthin ä.a'
                tenon link -w 'mäin 1.c' 'ä b.o' 'ü d.bc'
                """);
        assertThat(outcome.out()).startsWith("123 1\n").contains("libthin ä.a(ä b.o): ELF object", " größe\n");
        assertThat(outcome.err()).containsPattern("^tenon: error: mäin 1.c:.* undefined symbol '函数'\n$");
    }

    @Test
    void folderWhoseNameIsNotUtf8IsNamedAsTheCause() {
        c("main", "int main(void) { return 0; }");
        Outcome outcome = script("""
                folder=$(printf 'caf\\351')
                mkdir "$folder"; cp main.o "$folder"
                (cd "$folder"; tenon run main.o || echo "status $?")
                rm -r "$folder"
                """);
        assertThat(outcome.out()).isEqualTo("status 125\n");
        assertThat(outcome.err()).contains("main.o: no such file, or its name or the current folder's is not UTF-8");
    }

    @Test
    void debugInformationOfEveryKindAndFatLtoObjectsLink() {
        c("gnu", "int gnu(void) { return 1; }", "-g3", "-gz=zlib-gnu");
        c("split", "int split(void) { return 2; }", "-g", "-gsplit-dwarf");
        clang("zstd", "int zstd(void) { return 3; }", "-g", "-gz=zstd");
        cxx(
                "types",
                "struct T { int n = 4; } t; extern \"C\" int types() { return t.n; }",
                "-g",
                "-gz",
                "-fdebug-types-section");
        c("fat", "int fat(void) { return 5; }", "-g", "-flto", "-ffat-lto-objects");
        c("main", """
                int gnu(void), split(void), zstd(void), types(void), fat(void);
                int main(void) { printf("%d%d%d%d%d", gnu(), split(), zstd(), types(), fat()); }""", "-flto", "-ffat-lto-objects");
        sh("gcc-ar rcs libfat.a fat.o");
        assertThat(shop.tenon("run --plugin gdb main.o gnu.o split.o zstd.o types.o libfat.a"))
                .isEqualTo(new Outcome(0, "12345", ""));
    }

    @Test
    void slimLtoMemberIsExplainedWhetherOrNotTheIndexHasItsNames() {
        c("slim", "int slim(void) { return 0; }", "-flto");
        c("main", "int slim(void); int main(void) { return slim(); }");
        sh("gcc-ar rcs liblisted.a slim.o; llvm-ar-22 rcs libunlisted.a slim.o");
        assertThat(errorsOf("run main.o liblisted.a"))
                .contains("liblisted.a(slim.o)", "GCC's intermediate", "-ffat-lto-objects");
        assertThat(errorsOf("run main.o libunlisted.a"))
                .contains("of libunlisted.a", "GCC's intermediate", "-ffat-lto-objects");
    }

    @Test
    void nameStaysTextWhereverItIsWritten() {
        c("odd", "void odd(void) { *(volatile int *)0 = 1; }");
        c("main", "void odd(void); int main(void) { odd(); }");
        // An escape, a line feed, CSI, a right-to-left override, and what a format, JSON or Log4j would act on.
        Outcome outcome = script("""
                name=$(printf 'é\\033\\n\\302\\233\\342\\200\\256%%n"${java:vm}')
                for object in odd.o main.o; do objcopy --redefine-sym "odd=$name" $object; done
                ar rcs odd.a odd.o
                tenon inspect odd.o
                tenon inspect --json odd.o
                tenon link --map main.o odd.o
                ulimit -c 0
                tenon run -vv main.o odd.a || echo "status $?"
                """);
        String shown = "é\\x1b\\x0a\\x9b\\u202e%n\"${java:vm}";
        String json = "\"\\u00e9\\u001b\\u000a\\u009b\\u202e%n\\\"${java:vm}\"";
        assertThat(outcome.output()).containsSubsequence(shown, json, shown, "status 139");
        assertThat(outcome.err()).containsSubsequence("DEBUG", "'" + shown + "'", "#0", shown + "+0x0 in odd.a(odd.o)");
        assertThat(outcome.out() + outcome.err()).doesNotContainPattern("[\\x1b\\x9b\\u202e]");
    }
}
