package dev.tenon.tests.agent;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.function.Executable;

/** Applications, which print what they see. The arguments are a folder of libraries, and the methods to run. */
final class Scenarios {
    private static Path folder;

    private Scenarios() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
        folder = Path.of(arguments[0]).toAbsolutePath();
        for (String name : List.of(arguments).subList(1, arguments.length)) {
            System.out.println("# " + name);
            Scenarios.class.getDeclaredMethod(name).invoke(null);
        }
    }

    private static String library(String name) {
        return folder.resolve("lib" + name + ".so").toString();
    }

    private static void say(Object... things) {
        System.out.println(List.of(things));
    }

    private static int call(SymbolLookup names, String function) throws Throwable {
        return (int) Linker.nativeLinker()
                .downcallHandle(names.findOrThrow(function), FunctionDescriptor.of(ValueLayout.JAVA_INT))
                .invokeExact();
    }

    private static Throwable failureOf(Executable action) {
        try {
            action.execute();
        } catch (Throwable e) {
            return e;
        }
        throw new AssertionError("it did not fail");
    }

    /** Each destructor makes a file whose name ends so. */
    private static void awaitUnloading(String name) throws Exception {
        File sign = new File(name + ".unloaded");
        while (!sign.delete()) {
            System.gc();
            Thread.sleep(10);
        }
    }

    private static Guests loaded(String how, String name) throws Throwable {
        Guests guest = Guest.deploy();
        guest.load(how, library(name));
        return guest;
    }

    static void everyWayOfLoading() throws Throwable {
        for (String how : List.of("System", "Runtime", "reflection", "reference", "handle", "loadLibrary")) {
            use(how);
            awaitUnloading("counter");
        }
    }

    private static void use(String how) throws Throwable {
        Guests guest = loaded(how, "counter");
        guest.next();
        guest.load("System", folder + "/./libcounter.so");
        say(how, guest.starts(), guest.next(), call(guest.loaderLookup(), "count"));
        System.gc();
        guest.next();
    }

    static void racingThreads() throws Throwable {
        race();
        awaitUnloading("counter");
    }

    private static void race() throws Exception {
        Guests guest = Guest.deploy();
        CyclicBarrier start = new CyclicBarrier(8);
        List<Future<Integer>> seen = new ArrayList<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < start.getParties(); i++) {
                seen.add(threads.submit(() -> {
                    start.await();
                    Thread.currentThread().interrupt();
                    try {
                        guest.load("System", library("counter"));
                    } catch (Throwable e) {
                        throw new AssertionError(e);
                    }
                    return Thread.interrupted() ? guest.starts() : -1;
                }));
            }
        }
        say(seen.stream().map(Future::resultNow).toList(), guest.next());
    }

    static void lookupsShareALibraryUntilTheLastArenaCloses() throws Throwable {
        Guests guest = Guest.deploy();
        MemorySegment function;
        try (Arena outer = Arena.ofShared()) {
            SymbolLookup byPath = guest.lookUp(Path.of(library("counter")), outer);
            for (String name : List.of(library("counter"), "libcounter.so.1")) {
                try (Arena inner = Arena.ofConfined()) {
                    say(call(Guest.deploy().lookUp(name, inner), "count"));
                }
            }
            function = byPath.findOrThrow("count");
            say(call(byPath, "count"), function.byteSize(), byPath.find("absent"), guest.starts());
        }
        say(function.scope().isAlive(), new File("counter.unloaded").delete());
        say(failureOf(() -> guest.lookUp(library("plain"), closedArena())).getClass());
    }

    private static Arena closedArena() {
        try (Arena arena = Arena.ofConfined()) {
            return arena;
        }
    }

    static void aLookupSharesWithSystemLoadAndOutlastsTheLoader() throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            SymbolLookup names = lookUpAndLoad(arena);
            File sign = new File("counter.stopped");
            while (!sign.delete()) {
                System.gc();
                Thread.sleep(10);
            }
            say(call(names, "count"));
        }
        awaitUnloading("counter");
    }

    private static SymbolLookup lookUpAndLoad(Arena arena) throws Throwable {
        new File("counter.stopped").delete();
        Guests guest = Guest.deploy();
        SymbolLookup names = guest.lookUp(library("counter"), arena);
        call(names, "count");
        guest.load("System", library("counter"));
        say(guest.next());
        return names;
    }

    static void aLookupSearchesTheLibraryPath() throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            say(call(SymbolLookup.libraryLookup("libonpath.so", arena), "plain"));
        }
    }

    /** The library has no name of its own, and finds the counter in its folder. */
    static void nativeMethodsOfADependency() throws Throwable {
        useShim();
        awaitUnloading("counter");
    }

    private static void useShim() throws Throwable {
        Guests guest = loaded("System", "shim");
        say(guest.starts(), guest.next(), call(guest.loaderLookup(), "count"));
    }

    /** The first has a search path that gives the counter, the second has none, and the third is on another mount. */
    static void dependentsShareWhatWasLoadedBefore() throws Throwable {
        for (String dependent : List.of("beside", "pathless", "../exec/libelsewhere")) {
            useDependent(
                    dependent.contains("/") ? folder.resolve(dependent + ".so").toString() : library(dependent));
            awaitUnloading("counter");
        }
    }

    private static void useDependent(String path) throws Throwable {
        Guests guest = loaded("System", "counter");
        guest.load("System", path);
        say(guest.next(), call(guest.loaderLookup(), "count_through"), guest.next());
    }

    static void aDependencyIsSharedWhenItIsLoadedLater() throws Throwable {
        useDependency();
        awaitUnloading("counter");
    }

    private static void useDependency() throws Throwable {
        Guests guest = loaded("System", "beside");
        call(guest.loaderLookup(), "count_through");
        guest.load("System", library("counter"));
        try (Arena arena = Arena.ofConfined()) {
            say(call(guest.lookUp(library("counter"), arena), "count"), call(guest.loaderLookup(), "count_through"));
        }
    }

    /** The system's loader leaves something of a file mapped when it fails. */
    static void loadingAgainAndAgainLeavesNoMapping() throws Throwable {
        List<Long> mappings = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            loaded("System", "counter");
            awaitUnloading("counter");
            for (String name : List.of(library("plain"), "libonpath.so")) {
                try (Arena arena = Arena.ofConfined()) {
                    call(SymbolLookup.libraryLookup(name, arena), "plain");
                }
            }
            mappings.add(Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains("/no exec/"))
                    .count());
        }
        say(mappings.getLast() - mappings.getFirst());
    }

    static void whatJniOnLoadThrowsIsPassedOn() {
        say(failureOf(() -> loaded("System", "throwing")));
    }

    static void destructorsRunAfterShutdownHooks() throws Throwable {
        Guests guest = new Guest();
        guest.load("System", library("counter"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> say("hook", guest.next())));
    }

    static void otherFailures() {
        for (String name : List.of("absent", "object", "script", "foreign")) {
            for (Throwable failure : List.of(
                    failureOf(() -> System.load(library(name))),
                    failureOf(() -> SymbolLookup.libraryLookup(library(name), Arena.global())))) {
                say(failure, String.valueOf(failure.getCause()), failure.getSuppressed().length);
            }
        }
        say(failureOf(() -> System.load(new File("exec/libbroken.so").getAbsolutePath())));
        System.load(new File("exec/libplain.so").getAbsolutePath());
    }

    static void failuresOfTheCopy() {
        for (Throwable failure : List.of(
                failureOf(() -> System.load(library("broken"))),
                failureOf(() -> System.load(library("refusing"))),
                failureOf(() -> SymbolLookup.libraryLookup(library("broken"), Arena.global())))) {
            say(
                    failure.getClass(),
                    failure.getMessage(),
                    failure.getCause().getClass().getSimpleName());
            say(failure.getMessage().startsWith(failure.getSuppressed()[0].getMessage()));
        }
    }

    static void twoLoaders() throws Throwable {
        Guests second = loadBoth();
        awaitUnloading("counter");
        second.load("System", library("counter"));
        say(second.starts(), second.next());
    }

    private static Guests loadBoth() throws Throwable {
        Guests first = loaded("System", "counter");
        Guests second = loaded("loadLibrary", "counter");
        second.load("System", library("beside"));
        first.load("System", library("beside"));
        say(first.next(), first.next(), second.next());
        say(call(second.lookUp(library("counter"), Arena.ofAuto()), "count"), first.next());
        return second;
    }

    static void executable() {
        for (String name : List.of("libcounter.so", "libempty.so", "libplain.so", "program", "empty", "libscript.so")) {
            say(name, folder.resolve(name).toFile().canExecute(), Files.isExecutable(folder.resolve(name)));
        }
    }
}
