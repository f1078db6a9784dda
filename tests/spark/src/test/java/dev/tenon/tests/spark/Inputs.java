package dev.tenon.tests.spark;

import dev.tenon.tests.support.Processes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds inputs from the sources among the resources, each once. */
final class Inputs {
    static final Path FOLDER = SparkHome.FOLDER.resolve("inputs");

    private static final Set<String> BUILT = new HashSet<>();

    private Inputs() {}

    /** The script has the sources in {@code $S}, and the usual options in {@code $C}. */
    static synchronized Path build(String file, String script) {
        try {
            Files.createDirectories(FOLDER);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!BUILT.contains(file)) {
            Map<String, String> variables = Map.of(
                    "S", SparkHome.TEST_CLASSES.toString(),
                    "C", "-O2 -fPIC",
                    "CPATH", SparkHome.ROOT.resolve("modules/spark/include").toString());
            Processes.run(FOLDER, variables, List.of("sh", "-ec", script), Processes.SECONDS)
                    .output();
            BUILT.add(file);
        }
        return FOLDER.resolve(file);
    }

    static Path functions() {
        return build("functions.o", "cc $C -c \"$S/functions.c\"");
    }

    static Path faults() {
        return build("faults.o", "cc $C -c \"$S/faults.c\"");
    }

    static Path cxx() {
        return build("picky.o", "c++ $C -c \"$S/picky.cpp\"");
    }

    static Path rust() {
        return build("libfunctions.a", "rustc -O --edition 2021 --crate-type staticlib \"$S/functions.rs\"");
    }

    static Path bitcode() {
        return build("functions.bc", "clang-22 $C -c -emit-llvm \"$S/functions.c\"");
    }

    static Path forAArch64(String file, String options) {
        return build(
                file,
                "echo 'long answer(void) { return 64; }' | clang-22 --target=aarch64-linux-gnu $C -xc -c - -o " + file
                        + " " + options);
    }

    static Path counted(int version, Path log) {
        String file = log.getFileName() + "-" + version + ".o";
        return build(file, "cc $C -DVERSION=%d '-DLOG=\"%s\"' -c \"$S/counted.c\" -o %s".formatted(version, log, file));
    }

    static Path object(String file, String source) {
        return build(file, "cc $C -xc -c - -o " + file + " <<'END'\n" + source + "\nEND");
    }
}
