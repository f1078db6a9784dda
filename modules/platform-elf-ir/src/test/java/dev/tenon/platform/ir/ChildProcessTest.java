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
import java.util.stream.Stream;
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
        await(() -> Stream.of(thread.getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("transfer")));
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
        pipes.removeIf(target -> !target.toString().matches("(pipe|socket):.*"));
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
        Thread thread = startStuck(task);
        List<ProcessHandle> stuck = children();
        thread.interrupt();
        assertThat(task.get()).isTrue();
        assertThat(children()).as("another is ready").hasSize(1).isNotEqualTo(stuck);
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
        return new Request(Request.Product.OBJECT, 0, Passes.STANDARD, module);
    }

    @Test
    void childThatTakesTooLongIsKilled() throws Exception {
        Path pipe = folder.resolve("pipe");
        run("mkfifo", pipe.toString());
        byte[] waits = text("module asm \".incbin \\22" + pipe + "\\22\"").bytes();
        try (WorkerPool pool = new WorkerPool(LlvmInstallation.find(null, Origin.NONE), 1, WorkerPool.IDLE_MILLIS, 1)) {
            pool.prepare();
            List<ProcessHandle> first = children();
            assertThatThrownBy(() -> pool.run(requestFor(waits)))
                    .hasMessageStartingWith("LLVM did not finish compiling this in 1 s");
            assertThat(children()).doesNotContainAnyElementsOf(first);
        }
    }

    @Test
    void residentStaysAndAnIdleChildBesideItEndsAndIsReplaced() throws Exception {
        Request background = new Request(
                Request.Product.OPTIMIZED,
                2,
                "",
                Passes.STANDARD,
                List.of(returning(0).bytes()),
                List.of(),
                null,
                List.of(),
                new Compiler.Tier("tier.", () -> false));
        try (WorkerPool pool =
                new WorkerPool(LlvmInstallation.find(null, Origin.NONE), 1, 1, WorkerPool.LEAST_SECONDS)) {
            assertThat(pool.run(requestFor(returning(0).bytes()))).isNotEmpty();
            List<ProcessHandle> resident = children();
            byte[] object = pool.run(background);
            await(() ->
                    children().stream().filter(ChildProcessTest::runs).toList().equals(resident));
            assertThat(pool.run(background)).isEqualTo(object);
            assertThat(children()).hasSize(2).containsAll(resident);
        }
    }

    /** A process that nobody has reaped still counts as alive, but has no program any more. */
    private static boolean runs(ProcessHandle process) {
        return new File("/proc/" + process.pid() + "/exe").exists();
    }

    @Test
    void childThatWasKilledWhileIdleIsReplaced() throws Exception {
        byte[] object = compiler.compile(alone(returning(0)));
        ProcessHandle child = children().getFirst();
        child.destroyForcibly();
        await(() -> !runs(child));
        assertThat(compiler.compile(alone(returning(0)))).isEqualTo(object);
    }

    @Test
    void childIsSilentAndEndsWithItsParent() throws Exception {
        List<String> command = List.of(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "--class-path=" + System.getProperty("java.class.path"),
                CarelessProgram.class.getName());
        Outcome parent = Processes.run(folder, Map.of("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC"), command, Processes.SECONDS);
        assertThat(parent.err()).as("the parent's own notice").hasLineCount(1);
        assertThat(parent.output()).as("the child's id").hasLineCount(1);
        // An orphan that nobody reaps still counts as alive, but has no program any more.
        File program = new File("/proc/" + parent.out().strip() + "/exe");
        await(() -> !program.exists());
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
