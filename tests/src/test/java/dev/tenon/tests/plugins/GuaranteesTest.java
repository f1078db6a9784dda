package dev.tenon.tests.plugins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.PluginSource;
import dev.tenon.core.Plugins;
import dev.tenon.core.Session;
import dev.tenon.tests.plugins.PluginWorkshop.Form;
import dev.tenon.tests.support.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The ways in which plugin mechanisms have been known to fail their users. */
class GuaranteesTest extends RegistryFixture {
    @ParameterizedTest
    @CsvSource({"OBJECT, true", "OBJECT, false", "SHARED_LIBRARY, true", "SHARED_LIBRARY, false"})
    void callbacksReturnAndCleanupRunsBeforeThePluginsCodeGoes(Form form, boolean builtInFirst) {
        PluginSource loaded = noting(build.as(form, build.c("slow", """
                static void listen(void *data, const tenon_event *event) {
                    if (event->kind == TENON_EVENT_LINKED) note("slow enters"), note("slow returns");
                }
                static void clean(void *data) { note("slow cleanup"); }
                __attribute__((destructor)) static void destroy(void) { note("slow destructor"); }
                static void set_up(void) { host->add_listener(listen, NULL); host->add_cleanup(clean, NULL); }
                PLUGIN("slow")
                """)));
        plugins.load(builtInFirst ? PluginSource.builtIn("probe") : loaded);
        plugins.load(builtInFirst ? loaded : PluginSource.builtIn("probe"));
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> mayReturn = new CompletableFuture<>();
        Notes.observer = note -> {
            if (note.equals("slow enters") && entered.complete(null)) {
                mayReturn.join();
            }
        };
        CompletableFuture<Void> link = CompletableFuture.runAsync(() -> linkSomething(session));
        entered.join();

        CompletableFuture<Void> gone = plugins.unload("slow");
        boolean goneEarly = gone.isDone();
        List<String> active = activeIds();
        mayReturn.complete(null);
        link.join();

        assertThat(goneEarly).isFalse();
        assertThat(active).containsExactly("probe");
        assertThat(gone).isCompleted();
        assertThat(Notes.take())
                .filteredOn(note -> note.startsWith("slow"))
                .containsExactly("slow enters", "slow returns", "slow cleanup", "slow destructor");
    }

    @Test
    void everyNewSessionHasTheBuiltInPluginsWithFreshState() {
        BuiltInProbe.automatic = true;
        for (int i = 0; i < 3; i++) {
            try (Session next = Session.open()) {
                linkSomething(next);
                linkSomething(next);
                if (i == 1) {
                    assertThat(next.plugins().unload("probe")).isCompleted();
                }
            }
            assertThat(Notes.take())
                    .containsExactly("probe installed", "probe link 1", "probe link 2", "probe cleanup");
        }
    }

    @Test
    void namingAnArchiveLoadsItsPluginAndTheMembersThatRegisterThemselves() {
        Path entry = build.c("entry", """
                const char *feature = "none";
                static void set_up(void) { note("feature: %s", feature); }
                PLUGIN("archived")
                """);
        Path member = shop.c("member", """
                extern const char *feature;
                __attribute__((constructor)) static void enrol(void) { feature = "enrolled"; }
                """);
        sh("ar rcsT libthin.a member.o entry.o");
        for (Path archive : List.of(shop.archive("libplugin.a", member, entry), shop.path("libthin.a"))) {
            assertThat(plugins.load(noting(archive))).containsExactly("archived");
            assertThat(Notes.take()).containsExactly("feature: enrolled");
            assertThat(plugins.unload("archived")).isCompleted();
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachPluginHasANamespaceOfItsOwn(Form form) {
        String source = """
                int uses;
                const char *answer(void) { return "ID"; }
                static void set_up(void) { note("%s %d", answer(), ++uses); }
                PLUGIN("ID")
                """;
        PluginSource one = noting(build.as(form, build.c("one", source.replace("ID", "one"))));
        PluginSource two = noting(build.as(form, build.c("two", source.replace("ID", "two"))));
        plugins.load(one, two);
        Session.builder().plugin(one).open().close();
        linkSomething(session); // Which has an answer of its own.
        assertThat(Notes.take()).containsExactly("one 1", "two 1", "one 1");
    }

    /** g++ gives such variables a binding that the dynamic loader shares among all libraries. */
    @ParameterizedTest
    @EnumSource
    void inlineVariablesOfAPluginAreItsOwnAndGoWithIt(Form form) {
        PluginSource source = noting(build.as(form, build.cxx("inline", """
                #pragma GCC visibility push(default)
                struct State { int uses = 0; ~State() { note("destroyed"); } };
                inline State &state() { static State only; return only; }
                inline int uses;
                static void set_up() { note("%d %d", ++state().uses, ++uses); }
                PLUGIN("inline")
                """)));
        plugins.load(source);
        Session.builder().plugin(source).open().close();
        assertThat(plugins.unload("inline")).isCompleted();
        assertThat(Notes.take()).containsExactly("1 1", "1 1", "destroyed", "destroyed");
    }

    @Test
    void onePathOfRegistrationServesTheApiAndEverySubcommand() {
        Path plugin = build.c("plugin", "static void set_up(void) { note(\"in C\"); } PLUGIN(\"c\")");
        build.module("jar", "java", "System.err.println(\"in Java\");");
        c("main", "int main(void) { return 0; }");
        shop.write("f.ll", "define i32 @f() { ret i32 1 }");
        for (String command :
                List.of("run main.o", "link main.o", "inspect main.o", "compile --no-cache f.ll -o f.o", "plugins")) {
            Outcome outcome = shop.tenon(command + " --plugin jar.jar --plugin=plugin.o");
            assertThat(outcome.err()).as(command).isEqualTo("in C\nin Java\n");
            assertThat(outcome.status()).as(command).isZero();
            assertThat(errorsOf(command + " --plugin gdb=x")).contains("plugin 'gdb'", "takes no argument");
        }
        Session.builder().plugin(noting(plugin)).open().close();
        assertThat(Notes.take()).containsExactly("in C");
    }

    @Test
    void pluginThatIsBothBuiltInAndLoadedIsActiveOnce() {
        BuiltInProbe.automatic = true;
        Path jar = build.jar("copy", "probe", Notes.class.getName() + ".add(\"copy installed\");");
        Path object = build.c("copy", "static void set_up(void) { abort(); } PLUGIN(\"probe\")");
        try (Session builtInFirst = Session.open()) {
            assertThat(builtInFirst
                            .plugins()
                            .load(PluginSource.file(jar), PluginSource.file(object), PluginSource.builtIn("probe")))
                    .containsExactly("probe");
            linkSomething(builtInFirst);
            assertThat(entriesOfProbe(builtInFirst)).containsExactly(new Plugins.Entry("probe", "built-in", true));
        }
        assertThat(Notes.take()).containsExactly("probe installed", "probe link 1", "probe cleanup");

        try (Session named = Session.builder().plugin(PluginSource.file(jar)).open()) {
            assertThat(entriesOfProbe(named)).containsExactly(new Plugins.Entry("probe", jar.toString(), true));
        }
        assertThat(Notes.take()).containsExactly("copy installed");
    }

    private static List<Plugins.Entry> entriesOfProbe(Session session) {
        return session.plugins().list().stream()
                .filter(entry -> entry.id().equals("probe"))
                .toList();
    }

    @Test
    void passHasOneIdentityAcrossClassLoadersAndNativeLibraries() {
        String inJava = """
                int id = context.idOf("b-pass");
                context.addPass("NAME", LinkPass.Stage.AFTER_PRUNING, graph -> %s.add("NAME " + id + " " + graph.hasRun(id)));
                """.formatted(Notes.class.getName());
        String inC = """
                static void pass(void *data, tenon_graph *graph) {
                    note("NAME %d %s", host->id_of("b-pass"), host->graph_has_run(graph, host->id_of("b-pass")) ? "true" : "false");
                }
                static void set_up(void) { host->add_pass("NAME", TENON_STAGE_AFTER_PRUNING, pass, NULL); }
                PLUGIN("NAME")
                """;
        plugins.load(
                noting(build.as(Form.SHARED_LIBRARY, build.c("d", inC.replace("NAME", "d-pass")))),
                PluginSource.file(build.jar("c", "c-pass", inJava.replace("NAME", "c-pass"))),
                PluginSource.file(build.jar("b", "b-pass", inJava.replace("NAME", "b-pass"))),
                noting(build.c("a", inC.replace("NAME", "a-pass"))));
        linkSomething(session);
        List<String> notes = Notes.take();
        String id = notes.getFirst().split(" ", -1)[1];
        assertThat(notes)
                .containsExactly(
                        "a-pass " + id + " false",
                        "b-pass " + id + " false",
                        "c-pass " + id + " true",
                        "d-pass " + id + " true");
    }

    @Test
    void pluginImportsNothing() {
        shop.c("bare", """
                #include <tenon_plugin.h>
                static const tenon_host *host;
                static int seven(void) { return 7; }
                static void generate(void *data, tenon_library *library, const char *name) {
                    if (name[0] == 's') host->supply_address((uintptr_t)seven);
                }
                static void install(const tenon_host *given) { (host = given)->add_generator(generate, NULL); }
                TENON_PLUGIN = {.api_version = TENON_PLUGIN_API_VERSION, .id = "bare", .install = install};
                """, "-fPIC", PluginWorkshop.INCLUDE);
        assertThat(
                        sh(
                                "gcc -shared -nostdlib -Wl,-z,defs bare.o -o bare.so; nm -Du bare.so; readelf -d bare.so | grep -c NEEDED || true"))
                .isEqualTo("0\n");
        c("main", "int seven(void); int main(void) { return seven(); }");
        assertThat(shop.tenon("run --plugin bare.so main.o")).isEqualTo(new Outcome(7, "", ""));
    }
}
