package dev.tenon.tests.plugins;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.core.spi.Plugin;
import dev.tenon.tests.plugins.PluginWorkshop.Form;
import dev.tenon.tests.support.Workshop;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Loads, unloads and closes in every order, again and again, in a JVM that does nothing else. */
public class PluginChurnTest extends RegistryFixture {
    private static final int ROUNDS = 1000;
    /** Only a hang takes this long. */
    private static final int SECONDS = 1800;

    @Test
    @Timeout(SECONDS + 60)
    void everyOrderOfLoadingUnloadingAndClosingLeavesNothingBehind() throws URISyntaxException {
        Path object = build.c("loaded", """
                static void say(void *text) { sink(text); }
                static void pass(void *data, tenon_graph *graph) { host->object_at_release(host->graph_object(graph, 0), say, "release"); }
                static void set_up(void) { host->add_pass("pass", TENON_STAGE_AFTER_FIX_UP, pass, NULL); host->add_cleanup(say, "cleanup"); }
                PLUGIN("loaded")
                """);
        Path jar = build.jar("loaded", "loaded", """
                %s.watch(getClass().getClassLoader());
                class Callbacks implements LinkPass, Runnable, AutoCloseable { // Lambdas would be most of a load's cost.
                    public void run(LinkGraph graph) { graph.objects().get(0).atRelease(this); }
                    public void run() { %s.add("release"); }
                    public void close() { %2$s.add("cleanup"); }
                }
                context.addPass("pass", LinkPass.Stage.AFTER_FIX_UP, new Callbacks());
                context.addCleanup(new Callbacks());
                """.formatted(Churn.class.getCanonicalName(), Notes.class.getName()));
        // In the image, since finding services on a long class path would be most of the work.
        String classPath = locationOf(Churn.class) + File.pathSeparator + locationOf(Assertions.class);
        List<String> command =
                new ArrayList<>(List.of(Workshop.IMAGE.resolve("bin/java").toString()));
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        command.addAll(List.of("-Dtenon.root=" + Workshop.ROOT, "-cp", classPath, Churn.class.getName()));
        command.addAll(List.of(answer().toString(), shop.path("loaded").toString(), jar.toString()));
        for (Form form : Form.values()) {
            command.add(build.as(form, object).toString());
        }
        assertThat(shop.run(Map.of(), command, SECONDS).output()).isEqualTo("14 orders, %d times\n".formatted(ROUNDS));
    }

    private static Path locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    /** The arguments are an object to link, the folder of the loaded plugin's classes, and that plugin's files. */
    public static final class Churn {
        private static final List<WeakReference<ClassLoader>> LOADERS = new ArrayList<>();

        /** A file needs a module layer or a session of its own, which takes several times as long as all the rest. */
        private static final int ROUNDS_PER_FILE = 4;

        private Churn() {}

        public static void watch(ClassLoader loader) {
            LOADERS.add(new WeakReference<>(loader));
        }

        public static void main(String[] files) throws Exception {
            byte[] object = Files.readAllBytes(Path.of(files[0]));
            URL classes = Path.of(files[1]).toUri().toURL();
            List<String> orders = orders("").toList();
            List<Session> closed = new ArrayList<>(); // Not even a session that is kept may keep a class loader.
            Footprint early = null;
            try (Session _ = Session.open()) { // Keeps the memory for code from being set up each time.
                for (int round = 0; round < ROUNDS; round++) {
                    early = round == ROUNDS / 10 ? Footprint.now() : early;
                    Path file = Path.of(files[2 + round / ROUNDS_PER_FILE % (files.length - 2)]);
                    for (String order : orders) {
                        Session session =
                                run(order, round % ROUNDS_PER_FILE == 0 ? noting(file) : instanceFrom(classes), object);
                        if (round < ROUNDS_PER_FILE * files.length) {
                            closed.add(session);
                        }
                    }
                }
                Footprint late = Footprint.now();
                assertThat(late.descriptors()).isLessThanOrEqualTo(early.descriptors());
                assertThat(late.mappings()).isLessThan(early.mappings() + ROUNDS / 10); // The JVM's own come and go.
                assertThat(late.heap()).isLessThan(early.heap() + (2 << 20));
            }
            assertThat(LOADERS).isNotEmpty().allMatch(loader -> loader.refersTo(null));
            assertThat(closed)
                    .allMatch(session -> session.plugins().list().stream().noneMatch(entry -> entry.active()));
            assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("memfd:");
            System.out.println(orders.size() + " orders, " + ROUNDS + " times");
        }

        /** In a class loader of its own, which must go as a jar's does. */
        private static PluginSource instanceFrom(URL classes) throws ReflectiveOperationException {
            Class<?> type = new URLClassLoader(new URL[] {classes}).loadClass("loaded.Main");
            return PluginSource.of((Plugin) type.getConstructor().newInstance());
        }

        /** B and L load the built-in and the loaded plugin, b and l unload them, and the session closes at the end. */
        private static Stream<String> orders(String begun) {
            Stream<String> longer = Stream.of("B", "L", "b", "l")
                    .filter(step ->
                            !begun.contains(step) && (step.matches("[BL]") || begun.matches("(?i).*" + step + ".*")))
                    .flatMap(step -> orders(begun + step));
            return begun.contains("B") && begun.contains("L") ? Stream.concat(Stream.of(begun), longer) : longer;
        }

        /** Code is linked once both have been loaded. It is left for the session to close, and holds the loaded plugin. */
        private static Session run(String order, PluginSource loaded, byte[] object) {
            int link = Math.max(order.indexOf('B'), order.indexOf('L'));
            Session session = Session.open();
            for (int step = 0; step < order.length(); step++) {
                var _ = switch (order.charAt(step)) {
                    case 'B' -> session.plugins().load(PluginSource.builtIn("probe"));
                    case 'L' -> session.plugins().load(loaded);
                    case 'b' -> session.plugins().unload("probe");
                    default -> session.plugins().unload("loaded");
                };
                if (step == link) {
                    Library library = session.newLibrary("main");
                    library.add(object);
                    assertThat(callInt(library, "answer")).isEqualTo(42);
                }
            }
            session.close();
            List<String> notes = Notes.take();
            assertThat(notes.stream().filter(note -> note.startsWith("probe")).toList())
                    .isEqualTo(
                            order.startsWith("Bb")
                                    ? List.of("probe installed", "probe cleanup")
                                    : List.of("probe installed", "probe link 1", "probe cleanup"));
            assertThat(notes.stream().filter(note -> !note.startsWith("probe")).toList())
                    .isEqualTo(order.startsWith("Ll") ? List.of("cleanup") : List.of("release", "cleanup"));
            return session;
        }
    }

    private record Footprint(long descriptors, long mappings, long heap) {
        /** Some objects go only once a cleaner has run. */
        static Footprint now() throws IOException, InterruptedException {
            for (int i = 0; i < 3; i++) {
                System.gc();
                Thread.sleep(50);
            }
            try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
                return new Footprint(
                        open.count(),
                        Files.readAllLines(Path.of("/proc/self/maps")).size(),
                        Runtime.getRuntime().totalMemory()
                                - Runtime.getRuntime().freeMemory());
            }
        }
    }
}
