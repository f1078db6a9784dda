package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.app.SelfContained;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/**
 * A program for a JVM of its own, which deploys and undeploys applications. The first argument lists the
 * applications' inputs, and the second the steps.
 */
final class Server {
    private static final int WARM_UP = 40;

    private final List<String> files;
    private final Deque<Deployment> deployed = new ArrayDeque<>();
    private final Deployment host = Deployment.withOwnTenon();
    private final ExecutorService pool = Executors.newSingleThreadExecutor();
    private final Footprint clean = Footprint.now();

    /** What must be exactly as it was once an application has gone. */
    private record Footprint(long descriptors, List<String> mappings, Set<String> threads) {
        static Footprint now() {
            try {
                return new Footprint(
                        Mappings.memoryFileDescriptors(),
                        Mappings.all().stream()
                                .filter(line -> line.contains("memfd:") || line.endsWith(".a"))
                                .toList(),
                        Thread.getAllStackTraces().keySet().stream()
                                .map(Thread::getName)
                                .filter(name -> name.startsWith("tenon"))
                                .collect(Collectors.toSet()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Server(List<String> files) {
        this.files = files;
    }

    public static void main(String[] arguments) throws Exception {
        Server server = new Server(List.of(arguments[0].split(" ", -1)));
        for (String step : arguments[1].split(" ", -1)) {
            server.take(step);
        }
    }

    private void take(String step) throws Exception {
        switch (step) {
            case "deploy" -> System.out.println(deploy(false, false));
            case "deploy-with-upcall" -> System.out.println(deploy(true, false));
            case "deploy-on-pool" ->
                System.out.println(pool.submit(() -> deploy(false, true)).get());
            case "deploy-shared" -> System.out.println(start(Deployment.sharingTenon(), true, true));
            case "deploy-tenant" -> System.out.println(start(host.newTenant(), true, true));
            case "undeploy-host" -> {
                deployed.clear();
                host.undeploy();
            }
            case "visit" -> {
                deployed.add(Deployment.withOwnTenon());
                System.out.println(deployed.getLast().call(SelfContained.class, "visit", files));
            }
            case "call-all" -> deployed.forEach(each -> System.out.println(each.next()));
            case "call-at-exit" -> Runtime.getRuntime().addShutdownHook(new Thread(this::callLate));
            case "undeploy" -> deployed.removeFirst().undeploy();
            case "end-pool" -> {
                Thread.sleep(100); // Time for what must not happen before this.
                System.out.println("pool ends");
                pool.close();
            }
            case "await-clean" -> awaitClean();
            case "await-no-thread" -> {
                Thread.sleep(100);
                Deployment.await(
                        "Tenon's thread to end", () -> Footprint.now().threads().isEmpty());
            }
            case "unload-libnothing" -> {
                try (Arena arena = Arena.ofConfined()) {
                    var _ = SymbolLookup.libraryLookup(Path.of("libnothing.so"), arena);
                }
            }
            case "cycle" -> cycle(200);
            case "System.exit" -> System.exit(0);
            default -> throw new IllegalArgumentException(step);
        }
    }

    private int deploy(boolean withUpcall, boolean close) {
        return start(Deployment.withOwnTenon(), withUpcall, close);
    }

    private int start(Deployment application, boolean withUpcall, boolean close) {
        deployed.add(application);
        return (int) application.call(SelfContained.class, "start", files, withUpcall, close);
    }

    private void callLate() {
        try {
            Thread.sleep(100); // Any other hook gets ahead.
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        System.out.println(deployed.getFirst().next());
    }

    private void awaitClean() throws Exception {
        try {
            Deployment.await("the footprint to go", () -> Footprint.now().equals(clean));
        } finally {
            assertThat(Footprint.now()).isEqualTo(clean);
        }
    }

    /** Goes through every way to deploy in turn. */
    private void cycle(int cycles) throws Exception {
        Usage early = null;
        for (int i = 0; i < cycles; i++) {
            assertThat(deploy(i % 2 == 0, i % 4 < 2)).isEqualTo(1);
            deployed.removeFirst().undeploy();
            awaitClean();
            early = i == WARM_UP ? Usage.now() : early;
        }
        Usage late = Usage.now();
        assertThat(late.descriptors()).isEqualTo(early.descriptors());
        assertThat(late.hooks()).isEqualTo(early.hooks());
        assertThat(late.mappings()).isLessThan(early.mappings() + 40);
        assertThat(late.heap()).isLessThan(early.heap() + (1 << 20));
        assertThat(late.resident()).isLessThan(early.resident() + (32 << 20));
    }

    private record Usage(long descriptors, int mappings, int hooks, long heap, long resident) {
        static Usage now() throws IOException, ReflectiveOperationException {
            System.gc();
            var hooks = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
            hooks.setAccessible(true);
            return new Usage(
                    Mappings.descriptors(),
                    Mappings.all().size(),
                    ((Map<?, ?>) hooks.get(null)).size(),
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory(),
                    4096
                            * Long.parseLong(Files.readString(Path.of("/proc/self/statm"))
                                    .split(" ", -1)[1]));
        }
    }
}
