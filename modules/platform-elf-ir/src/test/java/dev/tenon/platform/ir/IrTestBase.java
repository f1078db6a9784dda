package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Input;
import dev.tenon.tests.support.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Makes IR with clang, and links and runs objects with the system's tools. */
@Timeout(120)
abstract class IrTestBase {
    @TempDir
    Path folder;

    private int files;

    Compiler.Module c(String source, String... options) throws Exception {
        return clang(".c", source, options);
    }

    Compiler.Module cxx(String source, String... options) throws Exception {
        return clang(".cpp", source, options);
    }

    /** Unless the options say otherwise, all optimizing is left to the compiler under test. */
    private Compiler.Module clang(String suffix, String source, String... options) throws Exception {
        String name = write(suffix, source.getBytes(UTF_8));
        List<String> command = new ArrayList<>(List.of("clang-22", "-c", "-flto", name, "-o", name + ".bc"));
        if (Stream.of(options).noneMatch(option -> option.startsWith("-O"))) {
            command.addAll(List.of("-O2", "-Xclang", "-disable-llvm-passes"));
        }
        command.addAll(List.of(options));
        run(command.toArray(String[]::new));
        return read(name + ".bc");
    }

    static Compiler.Module text(String ir) {
        return moduleOf("kernel.ll", ir.getBytes(UTF_8));
    }

    static Compiler.Module returning(int value) {
        return text("define i32 @main() { ret i32 " + value + " }");
    }

    static Compiler.Job alone(Compiler.Module module) {
        return new Compiler.Job(List.of(module), List.of(), null, List.of());
    }

    static IrCompiler inProcess(int level, String cpu) {
        return new IrCompiler(new Compiler.Settings(level, cpu, false, true, null, 0, null, List.of(), List.of()));
    }

    static byte[] compile(Compiler.Job job) {
        return inProcess(2, "").compile(job);
    }

    static byte[] compile(Compiler.Module module) {
        return compile(alone(module));
    }

    /** Links a program, runs it, and returns what it printed. */
    String output(byte[]... objects) throws Exception {
        List<String> command = new ArrayList<>(List.of("cc", "-o", "program", "-Wl,--as-needed"));
        for (byte[] object : objects) {
            command.add(write(".o", object));
        }
        command.add("-lstdc++");
        run(command.toArray(String[]::new));
        return run("./program");
    }

    /** Each is nm's letter, a space and the name. */
    List<String> symbols(byte[] object) throws Exception {
        return run("llvm-nm-22", "--extern-only", write(".o", object))
                .lines()
                .map(line -> line.replaceFirst("^\\p{XDigit}* +", ""))
                .toList();
    }

    String disassembly(byte[] object) throws Exception {
        return run("objdump", "-dr", write(".o", object));
    }

    String write(String suffix, byte[] bytes) throws IOException {
        String name = "file" + files++ + suffix;
        Files.write(folder.resolve(name), bytes);
        return name;
    }

    Compiler.Module read(String name) throws IOException {
        return moduleOf(name, Files.readAllBytes(folder.resolve(name)));
    }

    String run(String... command) {
        return Processes.outputOf(folder, List.of(command));
    }

    static Compiler.Module moduleOf(String name, byte[] bytes) {
        return new Compiler.Module(Input.copyOf(name, bytes));
    }

    static List<ProcessHandle> children() {
        return ProcessHandle.current().children().toList();
    }

    static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(5);
        }
    }
}
