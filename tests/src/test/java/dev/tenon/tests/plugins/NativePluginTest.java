package dev.tenon.tests.plugins;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.Plugin;
import dev.tenon.tests.plugins.PluginWorkshop.Form;
import dev.tenon.tests.support.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code tenon_plugin.h}. Between them, these tests call every function of its table. */
class NativePluginTest extends RegistryFixture {
    private static final String GRAPH_HELPERS = """
            static tenon_section *section(tenon_object *object, const char *name) {
                tenon_section *each;
                for (size_t i = 0; (each = host->object_section(object, i)); i++)
                    if (!strcmp(host->section_info(each)->name, name)) break;
                return each;
            }
            #define PASS(name) static void name(void *data, tenon_graph *graph)
            #define FIRST host->graph_object(graph, 0)
            #define SYMBOL(name) host->object_find_symbol(FIRST, name)
            """;

    private Library libraryOf(Path... inputs) {
        Library library = session.newLibrary("main");
        List.of(inputs).forEach(library::add);
        return library;
    }

    /** C for the bytes of a file, as {@code name} and {@code name_end}. */
    private static String embedded(String name, Path file) {
        return """
                __asm__(".pushsection .rodata; %1$s: .incbin \\"%2$s\\"; %1$s_end: .popsection");
                extern const char %1$s[] __attribute__((visibility("hidden"))), %1$s_end[] __attribute__((visibility("hidden")));
                """.formatted(name, file);
    }

    @Test
    void headerIsStrictCAndCxxAndIsInTheJarToo() {
        shop.write("use.c", """
                #include <tenon_plugin.h>
                static void install(const tenon_host *host) { if (host->api_version < 1) host->fail("old"); }
                TENON_PLUGIN = {TENON_PLUGIN_API_VERSION, "use", install, NULL, NULL, NULL};
                typedef char same_version[TENON_PLUGIN_API_VERSION == %d ? 1 : -1];
                """.formatted(Plugin.API_VERSION));
        for (String compiler : List.of("gcc -std=c99", "g++ -x c++ -std=c++11", "clang-22 -x c++ -std=c++23")) {
            sh("%s -pedantic -Wall -Wextra -Werror '%s' -c use.c".formatted(compiler, PluginWorkshop.INCLUDE));
            assertThat(sh("nm -g use.o")).endsWith(" tenon_plugin_entry\n");
        }
        assertThat(Plugin.class.getClassLoader().getResource("include/tenon_plugin.h"))
                .isNotNull();
    }

    /** Plugins that have been compiled depend on these numbers. */
    @Test
    void layoutOfTheFirstVersionStays() {
        build.cxx("layout", """
                #define AT(type, field, offset) static_assert(offsetof(tenon_##type, field) == offset);
                AT(host, fail, 8) AT(host, add_pass, 40) AT(host, graph_info, 120) AT(host, owns_process, 336)
                AT(plugin, id, 8) AT(plugin, runs_after, 40) AT(graph_info, is_trial, 16) AT(section_info, is_live, 40)
                AT(symbol_info, is_global, 44) AT(relocation_info, addend, 24) AT(unit, data, 32) AT(event, kind, 40)
                static_assert(TENON_STAGE_AFTER_FIX_UP == 4 && TENON_SECTION_NOT_LOADED == 5);
                static_assert(TENON_SYMBOL_THREAD_LOCAL == 3 && TENON_EVENT_CHECKED == 4);
                static void set_up() {}
                """);
        assertThat(List.of(LinkPass.Stage.values()))
                .map(Enum::name)
                .startsWith("BEFORE_PRUNING", "AFTER_PRUNING", "AFTER_ALLOCATION", "BEFORE_FIX_UP", "AFTER_FIX_UP");
        assertThat(List.of(GraphSection.Kind.values()))
                .map(Enum::name)
                .startsWith("CODE", "CONSTANTS", "DATA", "ZEROS", "THREAD_LOCAL", "NOT_LOADED");
    }

    @Test
    void pluginIsToldWhetherAProgramOwnsTheProcess() {
        Path plugin = build.c("asks", """
                static void set_up(void) { if (host->owns_process()) host->fail("a program's"); }
                PLUGIN("asks")""");
        plugins.load(noting(plugin));
        assertThat(shop.tenon("run --plugin %s=0 %s".formatted(plugin, c("main", "int main(void) { return 0; }")))
                        .err())
                .contains("a program's");
    }

    @Test
    void bytesAreCopiedOnceUntilTheyChange() {
        plugins.load(noting(build.c("loop", GRAPH_HELPERS + """
                PASS(read) {
                    tenon_section *text = section(FIRST, ".data");
                    const tenon_bytes *before = host->section_contents(text);
                    note("%d %d", before == host->section_contents(text), host->object_file(FIRST) == host->object_file(FIRST));
                    host->section_write(text, 0, "b", 1);
                    note("%c %c", before->data[0], host->section_contents(text)->data[0]);
                    host->section_resize(text, 5);
                    note("%zu", host->section_contents(text)->size);
                }
                static void set_up(void) { host->add_pass("read", TENON_STAGE_AFTER_PRUNING, read, NULL); }
                PLUGIN("loop")
                """)));
        libraryOf(shop.c("input", "char letter = 'a';")).initialize();
        assertThat(Notes.take()).containsExactly("1 1", "a b", "5");
    }

    /** The plugin's code stays for such a destructor, and so must the table. */
    @ParameterizedTest
    @EnumSource(names = {"OBJECT", "SHARED_LIBRARY"})
    void tableAnswersAThreadThatEndsAfterTheUnloading(Form form) {
        Path plugin = build.as(form, build.cxx("late", """
                struct Late { ~Late() { note("%d %.11s", host->id_of("x"), host->error()); } };
                static void set_up() { thread_local Late late; }
                PLUGIN("late")
                """));
        Outcome outcome = shop.java(List.of(), Outliving.class, plugin.toString());
        assertThat(outcome).isEqualTo(new Outcome(0, "", "0 this thread\n".repeat(2)));
    }

    static final class Outliving {
        private Outliving() {}

        public static void main(String[] plugin) throws InterruptedException {
            for (int i = 0; i < 2; i++) { // The second must not be taken for the first, which is still there.
                Session.builder()
                        .plugin(PluginSource.file(Path.of(plugin[0])))
                        .open()
                        .close();
            }
            System.gc();
            Thread.sleep(100); // For cleaners, which must not take the table.
        }
    }

    @ParameterizedTest
    @EnumSource
    void oneSourceReadsTheGraphInEveryForm(Form form) {
        plugins.load(noting(build.as(form, build.c("reader", GRAPH_HELPERS + """
                PASS(read) {
                    const tenon_graph_info *info = host->graph_info(graph);
                    note("%s %s %d %s", (char *)data, info->format, info->is_trial, host->library_name(info->library));
                    note("%s %.3s %d", strrchr(host->object_name(FIRST), '/'), host->object_file(FIRST)->data + 1, !host->graph_object(graph, 1));
                    const tenon_section_info *s = host->section_info(section(FIRST, ".data"));
                    note("%d %lu %lu %d %d", s->kind == TENON_SECTION_DATA, s->size, s->alignment, s->is_live, s->index);
                    note("%d", host->section_info(section(FIRST, ".symtab"))->kind == TENON_SECTION_NOT_LOADED);
                    const tenon_relocation_info *r = host->relocation_info(host->section_relocation(section(FIRST, ".data"), 0));
                    note("%s %lu %ld %d", r->type, r->offset, r->addend, r->target == SYMBOL("word"));
                    const tenon_symbol_info *w = host->symbol_info(r->target);
                    note("%s %lu %lu %d %d %d", w->name, w->offset, w->size, w->kind == TENON_SYMBOL_DATA, w->is_global, w->section == section(FIRST, ".data"));
                    note("%lu %lu %d", w->address, w->address - s->address, *(int *)(host->section_contents(w->section)->data + 4));
                    size_t i = 0;
                    while (host->object_symbol(FIRST, i) != r->target) i++;
                    note("%d %d", !SYMBOL("absent"), host->api_version == TENON_PLUGIN_API_VERSION);
                }
                static void set_up(void) { host->add_pass("read", TENON_STAGE_AFTER_FIX_UP, read, "data"); }
                PLUGIN("reader")
                """))));
        Library library = libraryOf(assembly("input", """
                .data; .balign 16; .long 0
                .globl word; .type word, @object; word: .long 77; .size word, 4
                .quad word - 3
                """));
        long address = library.findOrThrow("word").address();
        assertThat(Notes.take())
                .containsExactly(
                        "data ELF 0 main",
                        "/input.o ELF 1",
                        "1 16 16 1 2",
                        "1",
                        "R_X86_64_64 8 -3 1",
                        "word 4 4 1 1 1",
                        address + " 4 77",
                        "1 1");
    }

    @Test
    void passChangesSectionsSymbolsAndRelocations() {
        plugins.load(noting(build.c("editor", GRAPH_HELPERS + """
                static int three(void) { return 3; }
                static int four(void) { return 4; }
                static void say(void *text) { note("%s", (char *)text); }
                PASS(edit) {
                    tenon_section *table = section(FIRST, ".data");
                    tenon_section *code = host->object_add_section(FIRST, "added", TENON_SECTION_CODE, "\\xb8\\1\\0\\0\\0\\xc3\\xb8\\2\\0\\0\\0\\xc3", 12, 16);
                    host->symbol_move_to(SYMBOL("moved"), code, 0);
                    host->relocation_retarget(host->section_relocation(table, 1), host->object_add_symbol(FIRST, "two", code, 4), 2);
                    host->symbol_bind_to(SYMBOL("bound"), (uintptr_t)three);
                    host->relocation_remove(host->section_relocation(table, 3));
                    host->section_write(table, 24, &(int (*)(void)){four}, 8);
                    host->section_resize(table, 40);
                    tenon_relocation *added = host->section_add_relocation(table, 32, "R_X86_64_64", host->object_add_address(FIRST, "four", (uintptr_t)four), 0);
                    note("%d %d", host->section_relocation(table, 4) == added, section(FIRST, "added") == code);
                    host->section_keep(section(FIRST, "kept"));
                    host->section_discard(section(FIRST, "dropped"));
                    host->object_at_start(FIRST, say, "start");
                    host->object_at_release(FIRST, say, "release");
                }
                PASS(look) { note("%d %d", host->section_info(section(FIRST, "kept"))->is_live, host->section_info(section(FIRST, "dropped"))->is_live); }
                static void set_up(void) {
                    host->add_pass("edit", TENON_STAGE_BEFORE_PRUNING, edit, NULL);
                    host->add_pass("look", TENON_STAGE_AFTER_ALLOCATION, look, NULL);
                }
                PLUGIN("editor")
                """)));
        Library library = libraryOf(assembly("input", """
                .globl call, moved, plain, bound
                call: lea table(%rip), %rax; mov %edi, %edi; jmp *(%rax,%rdi,8)
                moved: plain: xor %eax, %eax; ret
                .data; table: .quad moved, plain, bound, plain
                .section kept, "a"; .byte 1
                .section dropped, "a"; .byte 1
                """));
        assertThat(List.of(0, 1, 2, 3, 4))
                .map(row -> callInt(library.findOrThrow("call"), row))
                .containsExactly(1, 2, 3, 4, 4);
        library.close();
        assertThat(Notes.take()).containsExactly("1 1", "1 0", "start", "release");
    }

    @Test
    void generatorSuppliesAddressesAndCodeAndMayLookNamesUp() {
        Path made = shop.c("made", "int made(void) { return 20; }");
        plugins.load(noting(build.c("maker", embedded("object", made) + """
                static void generate(void *data, tenon_library *library, const char *name) {
                    if (!strcmp(name, "made")) host->supply_bytes(object, object_end - object);
                    if (!strcmp(name, "alias")) host->supply_address(host->library_find(library, "made"));
                    if (!strcmp(name, "twice")) host->supply_address(1), host->supply_address(1);
                }
                static void set_up(void) { host->add_generator(generate, NULL); }
                PLUGIN("maker")
                """)));
        Library library = libraryOf(shop.c("user", "int alias(void); int run(void) { return alias() + 1; }"));
        assertThat(callInt(library, "run")).isEqualTo(21);
        assertThat(library.find("other")).isEmpty();
        assertThat(pluginFailure(() -> library.find("twice"))).contains("supply_address", "already");
    }

    @Test
    void transformsReplaceIrAndObjectsOrLeaveThemAlone() {
        Path other = shop.c("other", "int answer(void) { return 43; }");
        plugins.load(noting(build.c("swap", embedded("object", other) + """
                static void transform(void *kind, const char *name, const tenon_bytes *input) {
                    note("%s %s %c", (char *)kind, strrchr(name, '/'), input->data[1]);
                    if (!strcmp(kind, "ir")) host->supply_bytes(object, object_end - object);
                }
                static void set_up(void) { host->add_ir_transform(transform, "ir"); host->add_object_transform(transform, "object"); }
                PLUGIN("swap")
                """)));
        Library library = libraryOf(clang("module", "int answer(void) { return 1; }", "-flto"));
        assertThat(callInt(library, "answer")).isEqualTo(43);
        assertThat(Notes.take()).containsExactly("ir /module.o C", "object /module.o E");
    }

    @Test
    void listenerHearsEveryStep() {
        plugins.load(noting(build.c("ear", """
                static void listen(void *data, const tenon_event *e) {
                    const char *kinds[] = {[TENON_EVENT_LINKED] = "linked", [TENON_EVENT_INITIALIZED] = "initialized", [TENON_EVENT_FAILED] = "failed", [TENON_EVENT_UNLOADED] = "unloaded", [TENON_EVENT_CHECKED] = "checked"};
                    const tenon_unit *last = e->unit_count ? e->units[e->unit_count - 1] : NULL;
                    if (e->failure) note("%s %s", kinds[e->kind], e->failure);
                    else note("%s %s %zu %d %s %d %d", kinds[e->kind], host->library_name(e->library), e->unit_count, e->nanoseconds > 0,
                              strrchr(last->name, '/'), last->code > 0 && last->data == 0, strstr(last->reason, "'answer'") != NULL);
                }
                static void set_up(void) { host->add_listener(listen, NULL); }
                PLUGIN("ear")
                """)));
        Library library = libraryOf(shop.c("user", "int answer(void); int run(void) { return answer(); }"));
        assertThatExceptionOfType(LinkException.class).isThrownBy(() -> library.find("run"));
        assertThat(Notes.take())
                .singleElement()
                .asString()
                .startsWith("failed ")
                .contains("undefined symbol 'answer'");
        library.add(shop.archive("lib.a", answer()));
        library.check();
        assertThat(callInt(library, "run")).isEqualTo(42);
        library.close();
        assertThat(Notes.take())
                .containsExactly(
                        "checked main 2 1 /lib.a(answer.o) 1 1",
                        "linked main 2 1 /lib.a(answer.o) 1 1",
                        "initialized main 2 1 /lib.a(answer.o) 1 0",
                        "unloaded main 2 1 /lib.a(answer.o) 1 0");
    }

    @Test
    void misuseFailsThatLinkWithThePluginsNameAndNothingElse() {
        plugins.load(noting(build.cxx("clumsy", GRAPH_HELPERS + """
                #include <stdexcept>
                #include <thread>
                static tenon_object *stale;
                PASS(early) { stale = FIRST; }
                PASS(late) {
                    const char *name = host->library_name(host->graph_info(graph)->library);
                    #define CASE(word) if (!strcmp(name, word))
                    CASE("stale") host->object_name(stale);
                    CASE("kind") host->object_name((tenon_object *)graph);
                    CASE("wild") host->symbol_info((tenon_symbol *)&stale);
                    CASE("null") host->object_find_symbol(FIRST, NULL);
                    CASE("size") host->section_write(section(FIRST, ".text"), 0, "", -1);
                    CASE("stage") host->section_resize(section(FIRST, ".text"), 99);
                    CASE("register") host->add_pass("more", TENON_STAGE_AFTER_FIX_UP, early, NULL);
                    CASE("enum") host->add_pass("more", (tenon_stage)7, early, NULL);
                    CASE("supply") host->supply_bytes("", 1);
                    CASE("find") host->library_find(host->graph_info(graph)->library, "answer");
                    CASE("fail") host->fail("first"), host->fail("second"), note("error: %s", host->error());
                    CASE("throw") throw std::runtime_error("thrown");
                    CASE("main") std::thread([=] { note("%d %s", !FIRST, host->error()); }).join(), note("%d", !host->error());
                }
                static void set_up() {
                    host->add_pass("early", TENON_STAGE_BEFORE_PRUNING, early, NULL);
                    host->add_pass("late", TENON_STAGE_AFTER_FIX_UP, late, NULL);
                }
                __attribute__((destructor)) static void destroy() { note("%d", host->id_of("late")); }
                PLUGIN("clumsy")
                """)));
        Map.ofEntries(
                        Map.entry("stale", "is no object that this callback was given"),
                        Map.entry("kind", "is no object that"),
                        Map.entry("wild", "symbol_info: 0x"),
                        Map.entry("null", "object_find_symbol: a pointer is null"),
                        Map.entry("size", "section_write: 18446744073709551615 is too large"),
                        Map.entry("stage", "at AFTER_FIX_UP"),
                        Map.entry("register", "add_pass: plugin 'clumsy' can register only while it is installed"),
                        Map.entry("enum", "no enumerator has the value 7"),
                        Map.entry("supply", "supply_bytes: only a generator or a transform"),
                        Map.entry("find", "library_find: only a generator"),
                        Map.entry("fail", "failed: first"),
                        Map.entry("throw", "std::runtime_error: thrown"))
                .forEach((name, message) -> {
                    Library library = session.newLibrary(name);
                    library.add(answer());
                    assertThat(pluginFailure(() -> library.find("answer"))).contains("plugin 'clumsy' failed", message);
                });
        linkSomething(session);
        assertThat(plugins.unload("clumsy")).isCompleted();
        assertThat(Notes.take())
                .containsExactly("error: first", "1 this thread is not in one of the plugin's callbacks", "1", "0");
    }

    @ParameterizedTest
    @CsvSource({"OBJECT, open, ''", "OBJECT, close-in-hook, 'cleanup,'", "SHARED_LIBRARY, close-in-hook, 'cleanup,'"})
    void pluginIsDestroyedLastWhenTheJvmEnds(Form form, String ending, String cleanup) {
        Path plugin = build.as(form, build.c("last", """
                static void clean(void *data) { note("cleanup"); }
                __attribute__((destructor)) static void destroy(void) { note("plugin %d %.11s", host->id_of("x"), host->error()); }
                static void set_up(void) { host->add_cleanup(clean, NULL); }
                PLUGIN("last")
                """));
        c("slow", "__attribute__((destructor)) static void stop(void) { usleep(100000); fputs(\"code\\n\", stderr); }");
        Outcome outcome = shop.java(List.of(), Ending.class, plugin.toString(), ending);
        assertThat(outcome.status()).as(outcome.toString()).isZero();
        assertThat(String.join(",", outcome.err().lines().toList()))
                .isEqualTo("code," + cleanup + "plugin 0 this thread");
    }

    static final class Ending {
        private Ending() {}

        public static void main(String[] arguments) {
            Session session = Session.builder()
                    .plugin(PluginSource.file(Path.of(arguments[0])))
                    .open();
            Library library = session.newLibrary("main");
            library.add(Path.of("slow.o"));
            library.initialize();
            if (arguments[1].equals("close-in-hook")) {
                Runtime.getRuntime().addShutdownHook(new Thread(session::close));
            }
            System.exit(0);
        }
    }

    @Test
    void requirementsAndOrderAreReadFromTheEntry() {
        String source = "static void set_up(void) {} TENON_PLUGIN = {1, \"%s\", install, %s};";
        plugins.load(
                noting(build.c("a", source.formatted("a", "\" probe  b \""))),
                noting(build.c("b", source.formatted("b", "NULL, NULL, \"z\""))),
                noting(build.c("z", source.formatted("z", "NULL, \"probe\""))));
        assertThat(activeIds()).containsExactly("z", "b", "probe", "a");
    }

    @Test
    void codeThatIsNoPluginForThisTenonIsNamedWithTheCause() {
        String include = "#include <tenon_plugin.h>\n";
        Map.of(
                        include + "TENON_PLUGIN = {TENON_PLUGIN_API_VERSION + 1, (char *)1};",
                        "is for version " + (Plugin.API_VERSION + 1) + " of the plugin API",
                        include + "TENON_PLUGIN = {1};",
                        "an id is made of",
                        include + "TENON_PLUGIN = {1, \"idle\"};",
                        "it has no install function",
                        "int tenon_plugin_entry = 1;",
                        "is not a variable of the type tenon_plugin",
                        "int other;",
                        "does not define tenon_plugin_entry")
                .forEach((source, message) -> {
                    Path file = shop.c("bad", source, PluginWorkshop.INCLUDE);
                    assertThat(pluginFailure(() -> plugins.load(PluginSource.file(file))))
                            .startsWith(file + ": ")
                            .contains(message);
                });
        Path foreign = shop.compile("clang-22", "foreign.c", "int tenon_plugin_entry;", "--target=x86_64-apple-macos");
        assertThat(pluginFailure(() -> plugins.load(PluginSource.file(foreign))))
                .endsWith("no code in the host's format, ELF");
        Path needy = build.c("needy", "void absent(void); static void set_up(void) { absent(); } PLUGIN(\"needy\")");
        assertThatExceptionOfType(LinkException.class)
                .isThrownBy(() -> plugins.load(PluginSource.file(needy)))
                .withMessageContainingAll("needy.o", "undefined symbol 'absent'");
        assertThat(activeIds()).isEmpty();
    }
}
