package dev.tenon.tests.coff;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.tests.support.Calls;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What cannot run as it would on Windows is refused, with the reason. */
class RefusalTest extends CoffFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            c   | int signal(); int run(void) { return signal(); }                                   | 'signal'             | not known to match Windows'
            c   | __declspec(dllimport) int wcstok(); int run(void) { return wcstok(); }             | '__imp_wcstok'       | not known to match Windows'
            c   | extern char **environ; char *run(void) { return *environ; }                        | 'environ'            | not known to match Windows'
            c   | __declspec(dllimport) int LoadLibraryA(); int run(void) { return LoadLibraryA(); } | '__imp_LoadLibraryA' | it is not adapted
            c   | int run(void) { __try { note(1); } __except (1) { return 1; } return 0; }          | __C_specific_handler | Windows exceptions need the real system
            cpp | int run() { throw 1; }                                                             | _CxxThrowException   | Windows exceptions need the real system
            """)
    void whatIsNotAdaptedIsAnUndefinedSymbol(String language, String source, String name, String reason) {
        assertThat(refusalOf(Problem.Kind.UNDEFINED_SYMBOL, coff("input." + language, source, "-w")))
                .contains("input.o:(", name, reason);
    }

    @Test
    void minGwsThrowIsRefusedButCodeThatOnlyCleansUpRuns() {
        assertThat(refusalOf(Problem.Kind.UNDEFINED_SYMBOL, coff("throws.cpp", "int run() { throw 1; }", MINGW)))
                .contains("__cxa_throw", "Windows exceptions need the real system");
        for (String target : List.of(MSVC, MINGW)) {
            String source =
                    "struct S { ~S() { note(2); } }; API int run() { S s; try { note(1); } catch (int) { return 0; } return 1; }";
            assertThat(call(library(coff("cleans.cpp", source, target)), "run")).isEqualTo(1);
        }
        assertThat(notes).containsExactly(1, 2, 1, 2);
    }

    @ParameterizedTest
    @CsvSource({"gcc, -O0", "gcc, -O2", "clang, -O0", "clang, -O2"})
    void codeThatAsksForItsThreadEnvironmentIsRefusedHoweverItIsCompiled(String compiler, String level) {
        shop.write(
                "teb.c",
                "#include <windows.h>\nint first(void) { return 1; }\nvoid *run(void) { return NtCurrentTeb(); }");
        String command =
                compiler.equals("gcc") ? "x86_64-w64-mingw32-gcc-win32" : "clang-22 --target=x86_64-w64-windows-gnu";
        sh(command + " -w -c teb.c " + level);
        assertThat(failureOf(
                        Problem.Kind.UNSUPPORTED,
                        () -> session.newLibrary("refused").add(shop.path("teb.o"))))
                .contains("teb.o:(.text", "the thread environment block");
    }

    @Test
    void bytesThatOnlyLookLikeAUseOfGsAreLeftAlone() {
        shop.write("t.s", ".globl run; run: mov $0x008b4865, %eax; ret; .byte 0x65, 0x48, 0x8b, 0x00\n");
        sh("clang-22 " + MSVC + " -c t.s");
        Library library = session.newLibrary("kept");
        library.add(shop.path("t.o"));
        assertThat(Calls.callInt(library, "run")).isEqualTo(0x008b4865);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            $CLANG --target=i686-pc-windows-msvc -c input.c -o bad                             | is for another machine: i386
            $CLANG --target=aarch64-pc-windows-msvc -c input.c -o bad                          | is for another machine: AArch64
            $CLANG --target=aarch64-pc-windows-msvc -flto -c input.c -o bad                    | is for another machine: aarch64
            lld-link-22 /dll /noentry input.o /out:bad                                         | is a DLL or a Windows program
            x86_64-w64-mingw32-gcc-win32 -flto -c input.c -o bad                               | holds only GCC's intermediate code
            echo 'mov %gs:0x30, %rax' > t.s; $CLANG -c t.s -o bad                              | bad:(.text+0x0): reads gs:0x30, the thread environment block
            echo 'mov $88, %eax; mov %gs:(%rax), %rax' > t.s; $CLANG -c t.s -o bad             | bad:(.text+0x5): reaches through gs into the thread environment block
            echo 'jz 1f; ret; 1: cmpl $0, %gs:0x68' > t.s; $CLANG -c t.s -o bad                | bad:(.text+0x3): reaches through gs into the thread environment block
            echo '.section .drectve; .ascii "/wholearchive:x"' > t.s; $CLANG -c t.s -o bad     | '/wholearchive:x', which is not supported
            """)
    void anInputThatCannotRunHereIsRefusedAsItIsAdded(String build, String reason) {
        coff("input.c", "int run(void) { return 0; }");
        sh(build.replace("$CLANG", "clang-22 " + MSVC));
        assertThat(failureOf(
                        Problem.Kind.UNSUPPORTED,
                        () -> session.newLibrary("refused").add(shop.path("bad"))))
                .contains(reason);
    }

    /** Only Microsoft's compiler writes such a member, so its header is put over that of one that the archive's index lists. */
    @Test
    void anArchiveThatWasCompiledWithGlIsRefusedWhenAMemberIsNeeded() throws IOException {
        Path member = coff("whole.c", "int part(void) { return 1; }");
        Path archive = lib("parts.lib", "whole.o");
        byte[] bytes = Files.readAllBytes(archive);
        int at = new String(bytes, ISO_8859_1).indexOf(Files.readString(member, ISO_8859_1));
        byte[] header = HexFormat.of().parseHex("0000ffff0100648600000000" + "38feb30ca5d9ab4dac9bd6b6222653c2");
        System.arraycopy(header, 0, bytes, at, header.length);
        Files.write(archive, bytes);
        coff("main.c", "int part(void); int main(void) { return part(); }");
        for (String line : List.of("run main.o parts.lib", "run main.o --whole-archive parts.lib")) {
            assertThat(shop.tenon(line).err())
                    .contains("parts.lib(whole.o)", "holds only MSVC's intermediate code", "compile without /GL");
        }
    }

    @Test
    void inspectAndLinkReadEveryKindOfInput() {
        coff(
                "main.c",
                directives("/DEFAULTLIB:parts /include:part")
                        + "int table[4]; int main(void) { return 0; } ANNOUNCE(1)");
        coff("a_member_with_a_long_name.c", "void note(int n) {} int part(void) { return 1; }");
        lib("parts.lib", "a_member_with_a_long_name.o");
        shop.write("dll.def", "LIBRARY some.dll\nEXPORTS part\n");
        sh("llvm-lib-22 /def:dll.def /machine:x64 /out:some.lib");
        assertThat(shop.tenon("inspect main.o parts.lib some.lib dll.def").output())
                .contains(
                        "COFF object",
                        "table",
                        ".CRT$XCU",
                        "parts",
                        "/include:part",
                        "parts.lib(a_member_with_a_long_name.o)")
                .contains("COFF import", "__imp_part", "some.dll!part", "module definition", "/EXPORT:part");
        assertThat(shop.tenon("link main.o -Wl,-M").output())
                .contains("parts.lib(a_member_with_a_long_name.o)", ".text");
    }

    /** The page leaves out the names that only a compiler writes, and the float twin of a mathematical function. */
    @Test
    void theManualListsEveryAdapterAndNoOther() throws IOException {
        String page = Files.readString(Workshop.ROOT.resolve("docs/coff.md"));
        String table = page.substring(page.indexOf("## What is adapted"), page.indexOf("## Where the adapters differ"));
        List<String> listed = Pattern.compile("(?m)^\\|[^|]*\\| `([^`]*)`")
                .matcher(table)
                .results()
                .flatMap(row -> List.of(row.group(1).split(" ", -1)).stream())
                .toList();
        List<String> adapted = sh("nm -j -g --defined-only " + Workshop.ROOT
                        + "/native-stubs/target/classes/dev/tenon/stubs/linux-x86_64/win64.a")
                .lines()
                .filter(name -> name.matches("win64\\.(?!_Z|_Init|_Unwind)_?[A-Za-z]\\w*"))
                .map(name -> name.substring("win64.".length()))
                .toList();
        assertThat(adapted).containsAll(listed);
        assertThat(adapted)
                .allMatch(name -> listed.contains(name) || listed.contains(name.replaceAll("f$", "")), "listed");
    }

    @Test
    void anImportThatIsJoinedWithCodeIsNotTakenForTheImportAlone() {
        coff("start.c", "ANNOUNCE(1)", MINGW);
        shop.write("one.def", "LIBRARY msvcrt.dll\nEXPORTS\nabs\n");
        sh(
                "x86_64-w64-mingw32-dlltool -d one.def -l libone.a; x86_64-w64-mingw32-ld -r start.o -u abs libone.a -o joined.o");
        assertThat(refusalOf(Problem.Kind.UNSUPPORTED, shop.path("joined.o")))
                .contains("joined.o", "a row of an import table, for 'abs'");
    }
}
