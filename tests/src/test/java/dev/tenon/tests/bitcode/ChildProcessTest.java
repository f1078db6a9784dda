package dev.tenon.tests.bitcode;

import static dev.tenon.tests.support.Calls.callInt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.SymbolState;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** By default LLVM runs in children, so that bad input ends in an exception. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ChildProcessTest extends IrFixture {
    @Test
    void childIsReusedAndEndsWithTheSession() {
        Session session = open(Session.builder());
        assertThat(children()).isEmpty();
        session.compile("a.ll", ANSWER.getBytes(UTF_8));
        List<ProcessHandle> first = children();
        session.compile("b.ll", WAS_INLINED.getBytes(UTF_8));
        assertThat(children()).hasSize(1).isEqualTo(first);
        session.close();
        assertThat(children()).isEmpty();
    }

    @Test
    void childStartsWhenBitcodeIsAddedUnlessTheCacheMayHaveIt() {
        Path module = assemble("answer", ANSWER);
        library(Session.builder().cache(shop.path("cache"), 1 << 20)).add(module);
        assertThat(children()).isEmpty();
        Library library = library(Session.builder());
        library.add(module);
        List<ProcessHandle> started = children();
        assertThat(callInt(library, "answer")).isEqualTo(42);
        assertThat(children()).hasSize(1).isEqualTo(started);
    }

    @Test
    void childrenAreBoundedInNumber() throws InterruptedException {
        int cores = Runtime.getRuntime().availableProcessors();
        Session session = open(Session.builder());
        Callable<byte[]> compile = () -> session.compile("a.ll", ANSWER.getBytes(UTF_8));
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            assertThat(threads.invokeAll(Collections.nCopies(cores + 4, compile)))
                    .allSatisfy(object -> assertThat(object.get()).startsWith(0x7f, 'E', 'L', 'F'));
        }
        assertThat(children()).hasSizeBetween(1, cores);
    }

    @Test
    void fatalErrorOfLlvmIsAnExceptionAndTheSessionGoesOn() {
        Library library = library(Session.builder());
        library.add(text("fatal", """
                declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)
                define i32 @lacks_the_feature(i32 %x) {
                  %crc = call i32 @llvm.x86.sse42.crc32.32.32(i32 %x, i32 %x)
                  ret i32 %crc
                }
                """));
        library.add(text("sound", ANSWER));
        assertThat(failureOf(() -> library.find("lacks_the_feature"))).hasMessageContainingAll("fatal.ll", "crc32");
        assertThat(library.state("lacks_the_feature")).contains(SymbolState.FAILED);
        assertThat(callInt(library, "answer")).isEqualTo(42);
    }

    @Test
    void deathOfAChildIsAnException() throws Exception {
        Library library = libraryThatWaitsForThePipe();
        FutureTask<LinkException> lookup = new FutureTask<>(() -> failureOf(() -> library.find("run")));
        Thread.ofPlatform().start(lookup);
        try (OutputStream _ = Files.newOutputStream(shop.path("pipe"))) {
            children().forEach(ProcessHandle::destroyForcibly);
            assertThat(lookup.get()).hasMessageContainingAll("waits.o", "died");
        }
    }

    @Test
    void interruptCancelsAndTheNextLookupTriesAgain() throws Exception {
        Library library = libraryThatWaitsForThePipe();
        FutureTask<Boolean> staysInterrupted = new FutureTask<>(() -> {
            assertThat(failureOf(() -> library.find("run"))).hasMessageContaining("cancelled");
            return Thread.currentThread().isInterrupted();
        });
        Thread thread = Thread.ofPlatform().start(staysInterrupted);
        try (OutputStream _ = Files.newOutputStream(shop.path("pipe"))) {
            List<ProcessHandle> compiling = children();
            thread.interrupt();
            assertThat(staysInterrupted.get()).isTrue();
            assertThat(children()).doesNotContainAnyElementsOf(compiling);
        }
        shop.shell("rm pipe; touch pipe").output();
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void otherLookupsDoNotWaitForACompilation() throws Exception {
        Library library = libraryThatWaitsForThePipe();
        library.add(shop.c("native", "int other(void) { return 2; }"));
        Future<Optional<MemorySegment>> lookup = library.findAsync("run");
        try (OutputStream _ = Files.newOutputStream(shop.path("pipe"))) {
            assertThat(callInt(library, "other")).isEqualTo(2);
            assertThat(lookup).isNotDone();
        }
        assertThat(callInt(lookup.get().orElseThrow(), 0)).isEqualTo(1);
    }

    @Test
    void truncatedBitcodeIsRefusedWhenItIsAdded() throws IOException {
        byte[] whole = Files.readAllBytes(bitcode("whole", "int run(void) { return 1; }"));
        Library library = library(Session.builder());
        Problem problem = problemOf(() -> library.add("half.bc", Arrays.copyOf(whole, whole.length / 2)));
        assertThat(problem.kind()).isEqualTo(Problem.Kind.MALFORMED_INPUT);
        assertThat(problem.place().file()).isEqualTo("half.bc");
    }

    @Test
    void bitcodeWithAChangedBitLinksOrIsRefused() throws IOException {
        byte[] sound = Files.readAllBytes(bitcode("sound", """
                int table[64];
                int sum(int n) { int total = 0; while (n--) total += table[n] * n; return total; }"""));
        Session session = open(Session.builder());
        Random random = new Random(1);
        List<LinkException> refusals = new ArrayList<>();
        for (int round = 0; round < 12; round++) {
            byte[] damaged = sound.clone();
            damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
            try (Library library = session.newLibrary("damaged")) {
                library.add("damaged.bc", damaged);
                library.check();
            } catch (LinkException refusal) {
                refusals.add(refusal);
            }
        }
        assertThat(refusals)
                .isNotEmpty()
                .allSatisfy(refusal -> assertThat(refusal).hasMessageContaining("damaged.bc"));
        assertThat(session.compile("sound.bc", sound)).isNotEmpty();
    }

    /** LLVM's assembler reads the pipe, so opening its other end returns just when compiling is under way. */
    private Library libraryThatWaitsForThePipe() {
        shop.shell("mkfifo pipe").output();
        Library library = library(Session.builder());
        library.add(bitcode(
                "waits", "int run(void) { __asm__(\".incbin \\\"" + shop.path("pipe") + "\\\"\"); return 1; }"));
        return library;
    }
}
