package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Origin;
import dev.tenon.host.llvm.LlvmInstallation;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChildProcessTest extends IrTestBase {
    private final IrCompiler compiler =
            new IrCompiler(new Compiler.Settings(2, "", false, false, null, 0, null, List.of(), List.of()));

    @AfterEach
    void leavesNoChild() {
        compiler.close();
        assertThat(children()).isEmpty();
    }

    /** A user of the compiler that dies without closing it, and prints its child's id. */
    static final class CarelessProgram {
        public static void main(String[] arguments) {
            new IrCompiler(new Compiler.Settings(2, "", false, false, null, 0, null, List.of(), List.of()))
                    .compile(alone(returning(0)));
            System.out.println(children().getFirst().pid());
            Runtime.getRuntime().halt(0);
        }
    }

    /** Starts a compilation that cannot end, since its child is stopped. */
    private Thread startStuck(FutureTask<?> task) throws Exception {
        compiler.compile(alone(returning(0)));
        run("sh", "-c", "kill -STOP " + children().getFirst().pid());
        Thread thread = Thread.ofPlatform().start(task);
        await(() -> thread.getState() == Thread.State.TIMED_WAITING);
        return thread;
    }

    @Test
    void childIsReusedAndGivesWhatThisProcessWould() {
        assertThat(compiler.compile(alone(returning(1)))).isEqualTo(compile(returning(1)));
        List<ProcessHandle> first = children();
        assertThat(compiler.assemble(returning(2))).startsWith('B', 'C');
        assertThat(children()).hasSize(1).isEqualTo(first);
    }

    @Test
    void childrenAreBoundedAndLeaveNoPipes() throws Exception {
        Set<Path> before = pipes();
        List<Callable<byte[]>> tasks = IntStream.range(
                        0, 3 * Runtime.getRuntime().availableProcessors())
                .<Callable<byte[]>>mapToObj(i -> () -> compiler.compile(alone(returning(i))))
                .toList();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<byte[]>> objects = threads.invokeAll(tasks);
            for (int i = 0; i < tasks.size(); i++) {
                assertThat(objects.get(i).get()).isEqualTo(compile(returning(i)));
            }
        }
        assertThat(children()).hasSizeLessThanOrEqualTo(Runtime.getRuntime().availableProcessors());
        compiler.close();
        assertThat(pipes()).isEqualTo(before);
    }

    private static Set<Path> pipes() throws IOException {
        Set<Path> pipes = new HashSet<>();
        for (File descriptor : new File("/proc/self/fd").listFiles()) {
            if (descriptor.exists()) {
                pipes.add(Files.readSymbolicLink(descriptor.toPath()));
            }
        }
        pipes.removeIf(target -> !target.toString().startsWith("pipe:"));
        return pipes;
    }

    @Test
    void corruptBitcodeGivesAnObjectOrALinkException() throws Exception {
        byte[] sound = c("int f(int *a, int n) { int s = 0; while (n--) s += a[n]; return s; }")
                .bytes();
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < Integer.getInteger("tenon.corruptions", 12); i++) {
            byte[] corrupt = sound.clone();
            corrupt[random.nextInt(corrupt.length)] ^= (byte) (1 << random.nextInt(8));
            try {
                compiler.compile(alone(moduleOf("corrupt.bc", corrupt)));
            } catch (LinkException e) {
                assertThat(e).hasMessageStartingWith("corrupt.bc: ");
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void fatalErrorIsReportedInLlvmsWords() {
        Compiler.Module unselectable = text("""
                declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)
                define i32 @f(i32 %x) {
                  %y = call i32 @llvm.x86.sse42.crc32.32.32(i32 0, i32 %x)
                  ret i32 %y
                }
                """);
        assertThatThrownBy(() -> compiler.compile(alone(unselectable)))
                .hasMessageStartingWith("kernel.ll: LLVM died")
                .hasMessageContaining("Cannot select");
        assertThat(compiler.compile(alone(returning(0)))).isNotEmpty();
    }

    @Test
    void interruptKillsTheChildAndKeepsTheFlag() throws Exception {
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            assertThatThrownBy(() -> compiler.compile(alone(text(" ".repeat(1 << 20)))))
                    .hasMessage("kernel.ll: compiling was cancelled, since the thread was interrupted");
            return Thread.interrupted();
        });
        startStuck(task).interrupt();
        assertThat(task.get()).isTrue();
        assertThat(children()).isEmpty();
    }

    @Test
    void closeCancelsWhatIsUnderWay() throws Exception {
        FutureTask<byte[]> task = new FutureTask<>(() -> compiler.compile(alone(returning(1))));
        startStuck(task);
        compiler.close();
        assertThatThrownBy(task::get)
                .cause()
                .hasMessage("kernel.ll: compiling was cancelled, since the session closed");
    }

    private static Request requestFor(byte[] module) {
        return new Request(Request.Product.OBJECT, 0, "", Passes.STANDARD, List.of(module), List.of(), null, List.of());
    }

    @Test
    void childThatTakesTooLongIsKilled() throws Exception {
        Path pipe = folder.resolve("pipe");
        run("mkfifo", pipe.toString());
        byte[] waits = text("module asm \".incbin \\22" + pipe + "\\22\"").bytes();
        try (WorkerPool pool = new WorkerPool(
                LlvmInstallation.find(null, Origin.NONE), 1, WorkerPool.IDLE_TIME, Duration.ofSeconds(1))) {
            assertThatThrownBy(() -> pool.run(requestFor(waits)))
                    .hasMessageStartingWith("LLVM did not finish compiling this in 1 s");
            assertThat(children()).isEmpty();
        }
    }

    @Test
    void idleChildEndsAndIsReplaced() throws Exception {
        Request request = requestFor(returning(0).bytes());
        try (WorkerPool pool = new WorkerPool(
                LlvmInstallation.find(null, Origin.NONE), 1, Duration.ZERO, WorkerPool.LEAST_TIME_LIMIT)) {
            assertThat(pool.run(request)).isEqualTo(pool.run(request));
            await(() -> children().isEmpty());
        }
    }

    @Test
    void childIsSilentAndEndsWithItsParent() throws Exception {
        List<String> command = List.of(
                System.getProperty("java.home") + "/bin/java",
                "--class-path=" + System.getProperty("java.class.path"),
                CarelessProgram.class.getName());
        Outcome parent = Processes.run(folder, Map.of("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC"), command, Processes.SECONDS);
        assertThat(parent.err()).as("the parent's own notice").hasLineCount(1);
        assertThat(parent.output()).as("the child's id").hasLineCount(1);
        // An orphan that nobody reaps still counts as alive, but has no program any more.
        File program = new File("/proc/" + parent.out().strip() + "/exe");
        long start = System.nanoTime();
        await(() -> !program.exists());
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(WorkerPool.IDLE_TIME.dividedBy(2));
    }

    @Test
    void unknownProcessorIsRefused() {
        try (IrCompiler typo =
                new IrCompiler(new Compiler.Settings(2, "haswel", false, false, null, 0, null, List.of(), List.of()))) {
            assertThatThrownBy(() -> typo.compile(alone(returning(0))))
                    .hasMessage("kernel.ll: LLVM knows no x86-64 processor 'haswel'");
        }
    }

    @Test
    void absentOrOldLlvmSaysWhatToInstall() throws Exception {
        run("cc", "-shared", "-o", "old.so", write(".c", "void LLVMContextCreate(void) {}".getBytes(UTF_8)));
        for (String name : List.of("absent.so", "old.so")) {
            try (IrCompiler without = new IrCompiler(
                    new Compiler.Settings(2, "", false, false, null, 0, folder.resolve(name), List.of(), List.of()))) {
                assertThatThrownBy(() -> without.compile(alone(returning(0))))
                        .isInstanceOf(LinkException.class)
                        .hasMessageContainingAll("kernel.ll: ", name, "install LLVM 15 or later");
            }
        }
    }
}
