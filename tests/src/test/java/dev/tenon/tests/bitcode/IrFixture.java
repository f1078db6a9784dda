package dev.tenon.tests.bitcode;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that build IR from source, and link it through the API or the command. */
abstract class IrFixture {
    static final String ANSWER = "define i32 @answer() { ret i32 42 }\n";

    /** Returns 1 only where it was inlined into a caller that passes a constant. */
    static final String WAS_INLINED = """
            declare i1 @llvm.is.constant.i32(i32)
            define i32 @was_inlined(i32 %x) {
              %known = call i1 @llvm.is.constant.i32(i32 %x)
              %result = zext i1 %known to i32
              ret i32 %result
            }
            """;

    /** Set where the tests run with another version of LLVM: see {@link OtherLlvmCheck}. */
    private static final @Nullable String OTHER_CLANG = System.getProperty("tenon.clang");

    private static final @Nullable String OTHER_LLVM = System.getProperty("tenon.llvm");

    /** What the linked code has passed to {@code void note(int)}. */
    final List<Integer> notes = new CopyOnWriteArrayList<>();

    Workshop shop;

    private final List<Session> sessions = new ArrayList<>();
    private List<ProcessHandle> earlierChildren = List.of();

    @BeforeEach
    final void openShop(@TempDir Path folder) {
        shop = new Workshop(folder);
        earlierChildren = ProcessHandle.current().children().toList();
    }

    @AfterEach
    final void closeSessions() {
        sessions.forEach(Session::close);
    }

    /** Most tests have valid IR, and need not wait for a child to start. */
    static Session.Builder inProcess() {
        return Session.builder().compileInProcess(true);
    }

    final Session open(Session.Builder builder) {
        sessions.add((OTHER_LLVM == null ? builder : builder.llvm(Path.of(OTHER_LLVM))).open());
        return sessions.getLast();
    }

    final Library library(LibraryOption... options) {
        return library(inProcess(), options);
    }

    /** A library in a new session. It searches the test's folder, and defines {@code note}. */
    final Library library(Session.Builder builder, LibraryOption... options) {
        Session session = open(builder);
        List<LibraryOption> all = new ArrayList<>(List.of(options));
        all.add(LibraryOption.searchPath(List.of(shop.path(""))));
        Library library = session.newLibrary("test", all.toArray(LibraryOption[]::new));
        library.define("note", session.upcall(addToNotes(), FunctionDescriptor.ofVoid(JAVA_INT), _ -> {}));
        return library;
    }

    private MethodHandle addToNotes() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(List.class, "add", MethodType.methodType(boolean.class, Object.class))
                    .bindTo(notes)
                    .asType(MethodType.methodType(void.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Compiles C to bitcode in NAME.o. */
    final Path bitcode(String name, String source, String... flags) {
        String[] all = Stream.concat(Stream.of("-flto"), Stream.of(flags)).toArray(String[]::new);
        return shop.compile(OTHER_CLANG == null ? "clang-22" : OTHER_CLANG, name + ".c", source, all);
    }

    /** Assembles IR, with no optimization, to NAME.bc. */
    final Path assemble(String name, String ir) {
        shop.write(name + ".ll", ir);
        String assembler =
                OTHER_CLANG == null ? "llvm-as-22" : OTHER_CLANG + " -w -c -emit-llvm -Xclang -disable-llvm-passes";
        shop.shell(assembler + " " + name + ".ll").output();
        return shop.path(name + ".bc");
    }

    final Path text(String name, String ir) {
        return shop.write(name + ".ll", ir);
    }

    /** Makes libNAME.a, whose index covers bitcode too. */
    final Path archive(String name, Path... members) {
        List<String> command =
                new ArrayList<>(List.of("llvm-ar-22", OTHER_CLANG == null ? "rcs" : "rcS", "lib" + name + ".a"));
        Stream.of(members).map(Path::toString).forEach(command::add);
        shop.run(Map.of(), command).output();
        return shop.path("lib" + name + ".a");
    }

    /** Runs shell commands in which {@code tenon} is the image's command, with its cache in the folder "cache". */
    final Outcome shell(String script) {
        Map<String, String> environment =
                Map.of("TENON", Toolbox.TENON, "TENON_CACHE", shop.path("cache").toString());
        String llvm = OTHER_LLVM == null ? "" : " --llvm=" + OTHER_LLVM;
        return shop.run(environment, List.of("sh", "-ec", "tenon() { \"$TENON\" \"$@\"" + llvm + "; }\n" + script));
    }

    /** Runs a command that must fail as Tenon's own failures do, and returns its messages. */
    final String errorsOf(String script) {
        Outcome outcome = shell(script);
        assertThat(outcome.status()).as("status of %s", outcome).isEqualTo(125);
        assertThat(outcome.err()).contains("tenon: error: ").doesNotContain("internal error", "\tat ");
        return outcome.err();
    }

    static LinkException failureOf(ThrowingCallable action) {
        return assertThatExceptionOfType(LinkException.class).isThrownBy(action).actual();
    }

    static Problem problemOf(ThrowingCallable action) {
        List<Problem> problems = failureOf(action).problems();
        assertThat(problems).hasSize(1);
        return problems.getFirst();
    }

    /** The processes that this test's sessions have started, and that are still there. */
    final List<ProcessHandle> children() {
        return ProcessHandle.current()
                .children()
                .filter(child -> !earlierChildren.contains(child))
                .toList();
    }

    final List<Path> cacheEntries() throws IOException {
        try (Stream<Path> files = Files.list(shop.path("cache"))) {
            return files.sorted().toList();
        }
    }
}
