package dev.tenon.lto;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.tests.support.Processes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes inputs with the real compilers. One that is missing fails the test. */
final class Tools {
    static final String ELF = "x86_64-unknown-linux-gnu";
    static final String MACH_O = "x86_64-apple-macosx11.0.0";
    static final String COFF = "x86_64-pc-windows-msvc";

    private Tools() {}

    static byte[] clang(int version, String target, String source, String options) {
        String language = source.endsWith(".c") ? "c -fcommon" : "c++ -std=c++17";
        return run(
                "clang-" + version + " -w -fms-extensions -target " + target + " " + options + " -c -o OUT -x "
                        + language,
                resource(source));
    }

    static byte[] rustc(String source, String options) {
        return run(
                "env RUSTC_BOOTSTRAP=1 rustc --crate-type=lib --crate-name=sample --emit=llvm-bc -o OUT " + options,
                resource(source));
    }

    /** IR without a data layout gives bitcode without a symbol table. It need not be valid, nor up to date. */
    static byte[] assemble(int version, String target, String ir) {
        String header = target.isEmpty() ? "" : "target triple = \"" + target + "\"\n";
        return run("llvm-as-" + version + " -disable-verify -o OUT", (header + ir).getBytes(UTF_8));
    }

    /** The line that clang writes for this target. */
    static String dataLayout(int version, String target) {
        return new String(
                                run(
                                        "clang-" + version + " -target " + target + " -S -emit-llvm -o OUT -x c",
                                        new byte[0]),
                                UTF_8)
                        .lines()
                        .filter(line -> line.startsWith("target datalayout"))
                        .findFirst()
                        .orElseThrow()
                + "\n";
    }

    static byte[] resource(String name) {
        try (InputStream in = Tools.class.getResourceAsStream(name)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command on files with these contents, and returns its output: the file OUT if it names one. */
    static byte[] run(String command, byte[]... inputs) {
        try {
            Path folder = Files.createTempDirectory(Path.of("target"), "tool").toAbsolutePath();
            List<String> words = new ArrayList<>(List.of(command.trim().split(" +")));
            for (int i = 0; i < inputs.length; i++) {
                words.add(Files.write(folder.resolve("input" + i), inputs[i])
                        .getFileName()
                        .toString());
            }
            byte[] output = Processes.outputOf(folder, words).getBytes(UTF_8);
            if (words.contains("OUT")) {
                output = Files.readAllBytes(folder.resolve("OUT"));
            }
            try (var files = Files.list(folder)) {
                for (Path file : files.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(folder);
            return output;
        } catch (IOException e) {
            throw new AssertionError("cannot run " + command, e);
        }
    }

    /** The same file with its symbol table's block given an ID that means nothing. */
    static byte[] withoutSymbolTable(byte[] bitcode) {
        ByteBuffer file = ByteBuffer.wrap(bitcode.clone()).order(ByteOrder.LITTLE_ENDIAN);
        int block = 4 + (file.get(0) == 'B' ? 0 : file.getInt(8));
        while ((file.getInt(block) >> 2 & 0xff) != Block.SYMTAB) {
            block += 8 + 4 * file.getInt(block + 4);
        }
        return file.putInt(block, file.getInt(block) | 0x40 << 2).array();
    }
}
