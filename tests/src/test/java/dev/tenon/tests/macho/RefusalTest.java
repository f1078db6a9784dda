package dev.tenon.tests.macho;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest extends MachOFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            _socket                          | not known to match Darwin's
            _stat                            | not known to match Darwin's
            _statfs$INODE64                  | not known to match Darwin's
            _stdout                          | not known to match Darwin's
            _dlsym                           | not known to match Darwin's
            __ZNSo3putEc                     | not known to match Darwin's
            _dispatch_async                  | needs the real Darwin
            __ZNSt3__14coutE                 | part of libc++
            section$start$__TEXT$__cstring   | has no bounds
            """)
    void nameThatIsNotAdaptedIsUndefinedWithTheReason(String symbol, String reason) {
        assertThat(refusalOf(machO("user.S", ".data\n.quad \"" + symbol + "\"")))
                .contains("undefined symbol", "user.o", reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .linker_option "-dead_strip"                                    | only -l and -framework
            .section __TEXT,__swift5_types; .long 0                         | Swift
            .section __DATA,__interpose,interposing; .quad 0, 0             | only dyld handles
            .mod_init_func; .long 0                                         | whole number of entries
            .globl _f; .symbol_resolver _f; _f: ret                         | is a resolver
            mov _plain@TLVP(%rip), %rdi; .data; .globl _plain; _plain: .long 0 | needs a thread-local
            """)
    void featureThatCannotBeHonouredIsRefused(String assembly, String reason) {
        assertThat(refusalOf(machO("odd.S", assembly.replace(';', '\n')))).contains("odd.o", reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            clang-22 --target=arm64-apple-macos11 -c run.c -o input                                    | another machine: AArch64
            clang-22 --target=i386-apple-macos10.9 -c run.c -o input                                   | another machine: i386
            clang-22 --target=arm64-apple-macos11 -flto -c run.c -o input                              | another machine: arm64
            clang-22 --target=arm64-apple-macos11 -c run.c; llvm-lipo-22 -create run.o -output input   | another machine: AArch64
            ld64.lld-22 -arch x86_64 -platform_version macos 11 11 -dylib run.o -o input               | dynamic library
            ld64.lld-22 -arch x86_64 -platform_version macos 11 11 -e _run run.o -o input              | executable
            head -c 100 run.o > input                                                                  | truncated
            """)
    void fileThatCannotBeLinkedHereIsRefused(String build, String reason) {
        machO("run.c", "int run(void) { return 1; }");
        sh(build);
        assertThat(refusalOf(shop.path("input"))).contains("input", reason);
    }

    @Test
    void undefinedNameMentionsARequestedLibraryThatWasNotFound() {
        assertThat(refusalOf(machO("asks.S", ".linker_option \"-lnowhere\"\ncall _absent")))
                .contains("undefined symbol 'absent'", "'nowhere', which was not found");
    }

    @Test
    void objectiveCMetadataNeedsARuntime() {
        assertThat(refusalOf(machO("selector.m", "SEL run(void) { return @selector(run); }")))
                .contains("selector.o", "sel_registerName", "Objective-C runtime");
    }

    /** The page lists them in code spans, under one heading. */
    @Test
    void everyNameThatTheManualListsIsDefined() throws IOException {
        String page = Files.readString(Workshop.ROOT.resolve("docs/macho.md"));
        String list = page.substring(page.indexOf("### What is adapted"), page.indexOf("### What is not"));
        StringBuilder source = new StringBuilder(".data\n");
        Matcher span = Pattern.compile("`([\\w$ ]+)`").matcher(list);
        while (span.find()) {
            for (String name : span.group(1).split(" ", -1)) {
                source.append(".quad \"_").append(name).append("\"\n");
            }
        }
        assertThat(source.toString())
                .hasLineCount((int) source.toString().lines().distinct().count())
                .contains("_fopen", "_cosh");
        try (Session session = Session.open()) {
            Library library = session.newLibrary("all");
            library.add(machO("all.S", source.toString()));
            assertThat(library.check()).isNotEmpty();
        }
    }
}
