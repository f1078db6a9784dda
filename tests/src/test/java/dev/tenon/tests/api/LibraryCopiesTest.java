package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Problem.Kind;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Outcome;
import java.io.IOException;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A shared library loads as it does natively, though the process has other libraries like it. */
class LibraryCopiesTest extends SessionFixture {
    private void add(Library to, String file, String form) {
        var _ = switch (form) {
            case "file" -> to.add(shop.path(file));
            case "named" -> to.add(shop.path(file).toString(), bytes(shop.path(file)));
            default -> to.add(file, bytes(shop.path(file)));
        };
    }

    private void sh(String script) {
        shop.shell(script).output();
    }

    @ParameterizedTest
    @ValueSource(strings = {"file", "bytes"})
    void uniqueVariablesAreEachCopysOwnAndItUnloads(String form) throws IOException {
        for (int version = 1; version <= 2; version++) {
            shared(
                    "libsingle" + version + ".so",
                    cxx("single", """
                    #include <memory>
                    #include <string>
                    inline int &count() { static int one = 10 * V; return one; }
                    inline thread_local int own = 100 * V;
                    API int next() { std::string empty, text = std::to_string(V); empty = text; return *std::make_shared<int>(++count() + own); }
                    """, "-fPIC", "-DV=" + version, "-D_GLIBCXX_USE_CXX11_ABI=0"));
        }
        for (int round = 0; round < 2; round++) {
            try (Library first = newLibrary("first");
                    Library second = newLibrary("second")) {
                add(first, "libsingle1.so", form);
                add(second, "libsingle2.so", form);
                assertThat(List.of(callInt(first, "next"), callInt(second, "next")))
                        .containsExactly(111, 221);
            }
            assertThat(Mappings.all()).noneMatch(line -> line.contains("libsingle"));
        }
    }

    @Test
    void oneFileIsOneLibraryAndSharesItsSingletonWithItsDependency() {
        String header = "inline int &count() { static int one; return one; }\n";
        cxx("core", header + "API int core() { return ++count(); }", "-fPIC");
        cxx("plugin", header + "API int core(); API int plugin() { core(); return ++count(); }", "-fPIC");
        sh("g++ -shared core.o -o libcore.so; g++ -shared plugin.o -L. -lcore '-Wl,-rpath,$ORIGIN' -o libplugin.so");
        add(library, "libcore.so", "file");
        assertThat(callInt(library, "core")).isOne();
        for (int user = 1; user <= 2; user++) {
            Library linked = newLibrary("user");
            add(linked, "libplugin.so", "file");
            assertThat(callInt(linked, "plugin")).isEqualTo(1 + 2 * user);
        }
    }

    /** The plugin needs a library that needs another, whose symbols have a version. */
    private void buildTenants(String soname) {
        shop.write("versions", "V1 { global: *; };");
        c("middle", "int leaf(void); int middle(void) { return leaf(); }", "-fPIC");
        c("plugin", "int middle(void); int plugin(void) { return middle(); }", "-fPIC");
        for (int tenant = 1; tenant <= 2; tenant++) {
            c("leaf", "int leaf(void) { return " + tenant + "; }", "-fPIC");
            sh("""
                    mkdir tN; cd tN
                    gcc -shared ../leaf.o SONAME -Wl,--version-script=../versions -o libleaf.so
                    gcc -shared ../middle.o -L. -lleaf -Wl,-soname,libmiddle.so '-Wl,-rpath,$ORIGIN' -o libmiddle.so
                    gcc -shared ../plugin.o -L. -lmiddle '-Wl,-rpath,$ORIGIN' -o libplugin.so
                    """.replace("tN", "t" + tenant).replace("SONAME", soname));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "file,false,true",
        "file,false,false",
        "file,true,true",
        "bytes,true,true",
        "bytes,true,false",
        "named,false,true"
    })
    void eachSessionGetsItsOwnDependencies(String form, boolean listsThem, boolean hasSoname) throws IOException {
        buildTenants(hasSoname ? "-Wl,-soname,libleaf.so" : "");
        try (Session first = Session.open();
                Session second = Session.open()) {
            for (int tenant = 1; tenant <= 2; tenant++) {
                Library linked = (tenant == 1 ? first : second).newLibrary("tenant");
                for (String name : listsThem ? List.of("plugin", "middle", "leaf") : List.of("plugin")) {
                    add(linked, "t" + tenant + "/lib" + name + ".so", form);
                }
                assertThat(callInt(linked, "plugin")).isEqualTo(tenant);
            }
        }
        assertThat(Mappings.all()).noneMatch(line -> line.contains("libleaf.so") || line.contains("libmiddle.so"));
    }

    @Test
    @InProcess("two sessions in one process")
    void anotherSessionsDependencyServesOnlyThoseThatLinkAgainstIt() {
        buildTenants("");
        add(library, "t1/libmiddle.so", "file");
        library.initialize();
        Library neighbour = newLibrary("neighbour");
        add(neighbour, "t2/libplugin.so", "bytes");
        assertThat(callInt(neighbour, "plugin")).isOne();
        try (Session other = Session.open()) {
            Library stranger = other.newLibrary("stranger");
            add(stranger, "t2/libplugin.so", "bytes");
            assertThat(assertFails(Kind.UNREADABLE_INPUT, () -> stranger.find("plugin")))
                    .hasMessageContainingAll("libplugin.so", "libmiddle.so", "another session's");
            stranger.linkAgainst(library);
            assertThat(callInt(stranger, "plugin")).isOne();
        }
    }

    @Test
    void fileAndItsDependenciesLoadFromAFolderThatIsNoexec() {
        buildTenants("");
        shop.write("java", "#!/bin/sh\nmount -t tmpfs -o noexec none t1 && cp t2/* t1 && exec \"$@\"\n");
        Outcome outcome = shop.run(
                Map.of(),
                List.of(
                        "unshare",
                        "-rm",
                        "sh",
                        "java",
                        ProcessHandle.current().info().command().orElseThrow(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Embedder.class.getName(),
                        "t1/libplugin.so",
                        "plugin"));
        assertThat(outcome.output()).isEqualTo("plugin = 2\n");
    }

    @Test
    void missingFunctionMattersOnlyIfItIsCalledOrTheLibraryBindsAtOnce() throws IOException {
        c("vendor", """
                #include <dlfcn.h>
                int absent(void), late(void), host(void);
                int rarely(void) { return absent(); }
                int usually(void) { return dlopen(LATE, RTLD_NOW | RTLD_GLOBAL) ? late() + host() : -1; }
                """.replace("late", "tenon_test_late"), "-fPIC", "-DLATE=\"" + shop.path("liblate.so") + "\"");
        shared("liblate.so", c("late", "int tenon_test_late(void) { return 40; }", "-fPIC"));
        sh("gcc -shared vendor.o -Wl,-z,lazy -o libvendor.so; gcc -shared vendor.o -Wl,-z,now -o libeager.so");
        Path host = c("host", "int host(void) { return 2; }");
        try (Library linked = newLibrary("lazy")) {
            linked.add(host);
            add(linked, "libvendor.so", "bytes");
            assertThat(callInt(linked, "usually")).isEqualTo(42);
        }
        assertThat(Mappings.all()).noneMatch(line -> line.contains("libvendor.so"));
        library.add(host);
        add(library, "libeager.so", "bytes");
        assertThat(assertFails(Kind.UNDEFINED_SYMBOL, () -> library.find("usually")))
                .hasMessageContainingAll("libeager.so", "absent");
    }

    /** Its blocks have a header, so one that the other heap freed would end the JVM. */
    @Test
    @OwnJvm
    void ownOperatorsServeTheCxxLibraryAndOwnMallocIsPassedOver() {
        shared("libheap.so", cxx("heap", """
                #include <cstdlib>
                #include <cstring>
                #include <stdexcept>
                #include <string>
                static int live;
                void *operator new(std::size_t size) { live++; return (char *)malloc(size + 16) + 16; }
                void operator delete(void *p) noexcept { live--; free((char *)p - 16); }
                void operator delete(void *p, std::size_t) noexcept { operator delete(p); }
                API int run() {
                    free(strdup("the C library's"));
                    int before = live, during;
                    try { throw std::runtime_error(std::string(99, 'a') + "b"); } catch (std::exception &) { during = live - before; }
                    return 10 * during + live - before;
                }
                """, "-fPIC", "-fno-builtin"));
        shared("libbump.so", c("bump", """
                #include <string.h>
                __attribute__((noipa)) void *malloc(size_t size) { return 0; }
                __attribute__((noipa)) void free(void *block) { __builtin_trap(); }
                int run(void) { free(strdup("the C library's")); return 10; }
                """, "-fPIC", "-fno-builtin"));
        for (String file : List.of("libheap.so", "libheap.so", "libbump.so")) {
            try (Library linked = newLibrary("heap")) {
                add(linked, file, "file");
                assertThat(callInt(linked, "run")).isEqualTo(10);
            }
        }
    }

    @Test
    void libraryKnowsItsNameFromItsFirstConstructorOn() throws IOException {
        Path file = shared("libself.so", c("self", """
                #include <dlfcn.h>
                AT_START(Dl_info info; dladdr(at_start, &info); note(info.dli_fname); note(info.dli_sname ?: "none"))
                int exported;
                """, "-fPIC", "-D_GNU_SOURCE"));
        for (String form : List.of("bytes", "named")) {
            Library linked = newLibrary(form);
            add(linked, "libself.so", form);
            linked.initialize();
        }
        library.add(inJar(file));
        library.initialize();
        assertThat(notes).hasSize(6).filteredOn("at_start"::equals).hasSize(3);
        assertThat(notes)
                .filteredOn(name -> name.endsWith("/libself.so"))
                .hasSize(3)
                .doesNotHaveDuplicates();
        assertThat(Path.of(notes.get(2)).normalize()).isEqualTo(file);
    }

    @Test
    void loadersMessageNamesTheLibrary() {
        buildTenants("");
        add(library, "t1/libplugin.so", "bytes");
        assertThat(assertFails(Kind.HOST_FAILURE, () -> library.find("plugin")))
                .hasMessageContainingAll("t1/libplugin.so", "libmiddle.so")
                .hasMessageNotContaining("/proc");
    }

    @Test
    @OwnJvm
    @InProcess("exportTo")
    void openLibrariesAndExportsCostNoDescriptor() throws IOException {
        Path object = c("counted", "static __thread int count; int next(void) { return ++count; }", "-fPIC");
        byte[] shared = bytes(shared("libcounted.so", object));
        long before = 0;
        for (int i = 0; i < 60; i++) {
            Library linked = newLibrary("counted");
            linked.add(i % 2 == 0 ? shared : bytes(object));
            linked.alias("export" + i, "next", 0);
            linked.exportTo(MethodHandles.lookup());
            assertThat(callInt(SymbolLookup.loaderLookup(), "export" + i)).isOne();
            before = i == 1 ? Mappings.descriptors() : before;
        }
        assertThat(Mappings.descriptors()).isEqualTo(before);
        assertThat(Mappings.memoryFileDescriptors()).isZero();
    }
}
