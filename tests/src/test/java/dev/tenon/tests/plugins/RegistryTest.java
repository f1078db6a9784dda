package dev.tenon.tests.plugins;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Plugins;
import dev.tenon.core.Session;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Loading, ordering and unloading, with plugins that are plain objects. */
class RegistryTest extends RegistryFixture {
    /** Notes its installation as {@code +id} and its cleanup as {@code -id}. */
    private static class Fake implements Plugin {
        final Set<String> requires = new HashSet<>();
        final Set<String> before = new HashSet<>();
        final Set<String> after = new HashSet<>();
        private final String id;
        private final Consumer<PluginContext> install;

        Fake(String id, String... required) {
            this(id, _ -> {});
            requires.addAll(List.of(required));
        }

        Fake(String id, Consumer<PluginContext> install) {
            this.id = id;
            this.install = install;
        }

        @Override
        public String id() {
            return id;
        }

        @Override
        public Set<String> requires() {
            return requires;
        }

        @Override
        public Set<String> runsBefore() {
            return before;
        }

        @Override
        public Set<String> runsAfter() {
            return after;
        }

        @Override
        public void install(PluginContext context) {
            Notes.add("+" + id);
            context.addCleanup(() -> Notes.add("-" + id));
            install.accept(context);
        }
    }

    private void load(Plugin... all) {
        plugins.load(Stream.of(all).map(PluginSource::of).toArray(PluginSource[]::new));
    }

    @Test
    void orderHonoursEveryWishAndDoesNotDependOnTheOrderOfLoading() {
        Random random = new Random(6);
        for (int round = 0; round < 100; round++) {
            List<Fake> fakes = new ArrayList<>(
                    Stream.of("a", "b", "c", "d", "e", "f").map(Fake::new).toList());
            Collections.shuffle(fakes, random);
            for (int wish = random.nextInt(8); wish > 0; wish--) {
                int later = 1 + random.nextInt(fakes.size() - 1);
                Fake earlier = fakes.get(random.nextInt(later));
                if (random.nextBoolean()) {
                    earlier.before.addAll(List.of(fakes.get(later).id(), "absent"));
                } else {
                    fakes.get(later).after.addAll(List.of(earlier.id(), "absent"));
                }
            }
            Set<List<String>> orders = new HashSet<>();
            for (int attempt = 0; attempt < 3; attempt++) {
                Collections.shuffle(fakes, random);
                fakes.forEach(fake -> plugins.load(PluginSource.of(fake)));
                orders.add(activeIds());
                fakes.forEach(fake -> assertThat(plugins.unload(fake.id())).isCompleted());
            }
            assertThat(orders).hasSize(1);
            List<String> order = orders.iterator().next();
            for (Fake fake : fakes) {
                int place = order.indexOf(fake.id());
                assertThat(order.subList(0, place)).noneMatch(fake.before::contains);
                assertThat(order.subList(place, order.size())).noneMatch(fake.after::contains);
            }
        }
    }

    @Test
    void callbacksRunInTheListedOrder() {
        List<Fake> fakes = Stream.of("c", "a", "b")
                .map(id ->
                        new Fake(id, context -> context.addPass(id, LinkPass.Stage.AFTER_PRUNING, _ -> Notes.add(id))))
                .toList();
        fakes.get(1).after.add("c");
        fakes.forEach(fake -> plugins.load(PluginSource.of(fake)));
        Notes.take();
        linkSomething(session);
        assertThat(Notes.take()).containsExactly("b", "c", "a").isEqualTo(activeIds());
    }

    @Test
    void cycleIsSpelledOutAndNothingIsInstalled() {
        Fake bystander = new Fake("a", "x");
        Fake x = new Fake("x", "y");
        Fake z = new Fake("z");
        x.before.add("z");
        assertThat(pluginFailure(() -> load(bystander, x, new Fake("y", "z"), z)))
                .endsWith("cycle: 'x' after 'y' after 'z' after 'x'");
        assertThat(Notes.take()).isEmpty();
    }

    @Test
    void requirementIsLoadedAlongsideOrBuiltInOrMissing() {
        assertThat(pluginFailure(() -> load(new Fake("a", "b"))))
                .isEqualTo("plugin 'a' requires plugin 'b', which is neither loaded nor built in");
        load(new Fake("a", "b"), new Fake("b", "probe"));
        assertThat(Notes.take()).containsExactly("probe installed", "+b", "+a");
        session.close();
        assertThat(Notes.take()).containsExactly("-a", "-b", "probe cleanup");
    }

    @Test
    void pluginForANewerApiIsRefused() {
        Plugin newer = new Fake("newer") {
            @Override
            public int apiVersion() {
                return API_VERSION + 1;
            }
        };
        assertThat(pluginFailure(() -> load(newer)))
                .isEqualTo("plugin 'newer' is for version %d of the plugin API, and this Tenon has version %d"
                        .formatted(Plugin.API_VERSION + 1, Plugin.API_VERSION));
    }

    @Test
    void badAndUnknownIdsAreErrors() {
        assertThat(pluginFailure(() -> load(new Fake("a b\n")))).contains("'a b\\x0a'", "ASCII letters");
        assertThat(pluginFailure(() -> load(new Fake(null)))).contains("its id is null");
        assertThat(pluginFailure(() -> plugins.load(PluginSource.builtIn("pref"))))
                .contains("no plugin 'pref' is built in", "perf, probe");
        assertThatIllegalArgumentException().isThrownBy(() -> plugins.unload("probe"));
    }

    @Test
    void argumentReachesAnAutomaticPluginAndCannotBeChanged() {
        BuiltInProbe.automatic = true;
        PluginSource probe = PluginSource.builtIn("probe");
        Session.builder().automaticPlugins(false).open().close();
        try (Session other = Session.builder().plugin(probe.withArgument("x")).open()) {
            other.plugins().load(probe, probe.withArgument("x"));
            assertThat(pluginFailure(() -> other.plugins().load(probe.withArgument("y"))))
                    .isEqualTo("plugin 'probe' cannot take 'y': it is loaded already, with the argument 'x'");
        }
        assertThat(Notes.take()).containsExactly("probe installed x", "probe cleanup");
    }

    @Test
    void failedInstallUndoesTheWholeLoad() {
        Plugin broken = new Fake("b", _ -> {
            throw new AssertionError("no");
        });
        assertThat(pluginFailure(() -> load(new Fake("a"), broken, new Fake("c"))))
                .isEqualTo("plugin 'b' could not be installed: java.lang.AssertionError: no");
        assertThat(Notes.take()).containsExactly("+a", "+b", "-b", "-a");
        assertThat(activeIds()).isEmpty();

        pluginFailure(Session.builder().plugin(new Fake("a")).plugin(broken)::open);
        assertThat(Notes.take()).containsExactly("+a", "+b", "-b", "-a");
    }

    @Test
    void twoPassesCannotShareAName() {
        Consumer<PluginContext> install = context -> context.addPass("same", LinkPass.Stage.AFTER_PRUNING, _ -> {});
        load(new Fake("a", install));
        assertThat(pluginFailure(() -> load(new Fake("b", install)))).contains("'same'", "plugin 'a'", "plugin 'b'");
        assertThat(plugins.unload("a")).isCompleted();
        load(new Fake("b", install));
        assertThat(Notes.take()).containsExactly("+a", "+b", "-b", "-a", "+b");
    }

    @Test
    void registeringLateAndLoadingEarlyOrLateAreRefused() {
        AtomicReference<PluginContext> kept = new AtomicReference<>();
        load(new Fake("a", kept::set));
        assertThatIllegalStateException().isThrownBy(() -> kept.get().addCleanup(() -> {}));
        assertThat(pluginFailure(() -> load(new Fake("b", _ -> load(new Fake("c"))))))
                .contains("cannot load another");
        session.close();
        assertThatIllegalStateException().isThrownBy(() -> load(new Fake("d")));
    }

    @Test
    void pluginStaysForWhatItLeftInLinkedCodeAndSoDoesWhatItRequires() {
        Fake leaver = new Fake(
                "leaver",
                context -> context.addPass("leave", LinkPass.Stage.AFTER_FIX_UP, graph -> {
                    Notes.add("pass");
                    graph.objects().getFirst().atRelease(() -> Notes.add("release"));
                }));
        leaver.requires.add("base");
        load(leaver, new Fake("base"));
        Library library = session.newLibrary("held");
        library.add(answer());
        assertThat(callInt(library, "answer")).isEqualTo(42);

        assertThatIllegalStateException()
                .isThrownBy(() -> plugins.unload("base"))
                .withMessage("cannot unload plugin 'base': plugin 'leaver' requires it");
        List<CompletableFuture<Void>> gone = List.of(plugins.unload("leaver"), plugins.unload("base"));
        linkSomething(session);
        assertThat(gone).noneMatch(CompletableFuture::isDone);
        library.close();
        assertThat(gone).allMatch(CompletableFuture::isDone);
        assertThat(Notes.take()).containsExactly("+base", "+leaver", "pass", "release", "-leaver", "-base");
    }

    @Test
    void cleanupThatThrowsStopsNoOtherAndIsReported() throws InterruptedException {
        Plugin untidy = new Fake(
                "a",
                context -> context.addCleanup(() -> {
                    throw new IllegalStateException("mess");
                }));
        load(untidy);
        assertThat(plugins.unload("a").exceptionNow())
                .isInstanceOf(LinkException.class)
                .hasMessageContainingAll("plugin 'a'", "mess");

        load(untidy);
        Thread.ofPlatform()
                .uncaughtExceptionHandler(
                        (_, thrown) -> Notes.add(thrown.getCause().getMessage()))
                .start(session::close)
                .join();
        assertThat(Notes.take()).containsExactly("+a", "-a", "+a", "-a", "mess");
    }

    @Test
    void noCallbackOverlapsItsCleanupWhileOtherThreadsLink() {
        answer();
        AtomicBoolean done = new AtomicBoolean();
        AtomicInteger late = new AtomicInteger();
        List<CompletableFuture<Void>> linkers = Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            while (!done.get()) {
                                linkSomething(session);
                            }
                        },
                        Thread.ofPlatform()::start))
                .limit(2)
                .toList();
        try {
            for (int round = 0; round < 200; round++) {
                AtomicBoolean cleaned = new AtomicBoolean();
                CompletableFuture<Void> called = new CompletableFuture<>();
                load(new Fake("a", context -> {
                    context.addCleanup(() -> late.addAndGet(cleaned.getAndSet(true) ? 1 : 0));
                    context.addPass("a", LinkPass.Stage.AFTER_PRUNING, _ -> {
                        called.complete(null);
                        Thread.sleep(0, 100_000);
                        late.addAndGet(cleaned.get() ? 1 : 0);
                    });
                }));
                called.join();
                plugins.unload("a").join();
                assertThat(cleaned).isTrue();
            }
        } finally {
            done.set(true);
            linkers.forEach(CompletableFuture::join);
        }
        assertThat(late).hasValue(0);
    }

    @Test
    void withoutTheRegistryThereAreNoPluginsAndAskingNamesTheArtifact() {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("plugin-registry"))
                .collect(Collectors.joining(File.pathSeparator));
        assertThat(shop.java(List.of("-cp", classPath), WithoutRegistry.class).output())
                .startsWith("[]\n")
                .contains("dev.tenon:tenon-plugin-registry");
    }

    static final class WithoutRegistry {
        private WithoutRegistry() {}

        public static void main(String[] arguments) {
            try (Session session = Session.open()) {
                List<Plugins.Entry> none = session.plugins().list();
                System.out.println(none);
                Session.builder().plugin(PluginSource.builtIn("probe")).open().close();
            } catch (LinkException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
