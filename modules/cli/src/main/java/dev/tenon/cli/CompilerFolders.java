package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.Inspection;
import dev.tenon.core.LinkException;
import dev.tenon.core.link.Caller;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where the compiler that {@code $CC} or {@code $CXX} names has its libraries. Those of the system's own compiler are
 * searched in any case, so that one is not asked.
 */
record CompilerFolders(List<Path> folders, boolean isClang) {
    private static final CompilerFolders NONE = new CompilerFolders(List.of(), false);
    private static final String LIBRARIES = "libraries: =";
    private static final byte[] ELF_MAGIC = {0x7f, 'E', 'L', 'F'};

    /** Asks the compiler, if the line has a use for the answer. One that gives none, or is for another system, adds nothing. */
    static CompilerFolders of(LinkLine line) {
        String compiler = Invocation.isOnWindows() ? null : linkingCompiler(line);
        if (compiler == null || isSystems(compiler) || !isForLinux(line)) {
            return NONE;
        }
        String script = "export LC_ALL=C; exec </dev/null 2>/dev/null; " + compiler + " \"$@\" -dumpmachine && "
                + compiler + " \"$@\" -print-search-dirs || true";
        List<String> answer = new String(SourceCompiler.shell(compiler, compiler, script, locating(line)), UTF_8)
                .lines()
                .toList();
        String machine = System.getProperty("os.arch").replace("amd64", "x86_64");
        if (!answer.isEmpty()
                && answer.getFirst().startsWith(machine)
                && answer.getFirst().contains("linux")) {
            for (String row : answer) {
                if (row.startsWith(LIBRARIES)) {
                    return among(LinkerParser.splitFolders(row.substring(LIBRARIES.length())));
                }
            }
        }
        return NONE;
    }

    /** The archive of helpers that this compiler's code calls, if it has one. */
    @Nullable
    Path helpers() {
        for (Path folder : folders) {
            if (Files.isRegularFile(folder.resolve("libgcc.a"))) {
                return folder.resolve("libgcc.a");
            }
        }
        return null;
    }

    /** Null if neither variable is set, or the line has neither a source nor a library to search for. */
    private static @Nullable String linkingCompiler(LinkLine line) {
        boolean matters = line.openMp() != null;
        boolean isCxx = false;
        for (Input input : line.inputs()) {
            if (input instanceof Input.NamedLibrary library) {
                matters = true;
                isCxx |= library.name().contains("c++");
            } else if (input instanceof Input.Source source) {
                matters = true;
                isCxx |= Languages.isCxx(source.language());
            }
        }
        String first = matters ? SourceCompiler.named(isCxx) : null;
        return first != null || !matters ? first : SourceCompiler.named(!isCxx);
    }

    private static boolean isSystems(String compiler) {
        for (Path folder :
                LinkerParser.splitFolders(Caller.current().environment().getOrDefault("PATH", ""))) {
            Path program =
                    Caller.current().resolve(compiler.contains("/") ? Path.of(compiler) : folder.resolve(compiler));
            if (Files.isExecutable(program)) {
                Path real = real(program);
                return real.equals(real(Path.of("/usr/bin/cc"))) || real.equals(real(Path.of("/usr/bin/c++")));
            }
        }
        return false;
    }

    /** The first file fixes the format, and the compiler's libraries are of no use to Mach-O or COFF. */
    private static boolean isForLinux(LinkLine line) {
        for (Input input : line.inputs()) {
            if (input instanceof Input.Source) {
                return true;
            } else if (input instanceof Input.File file && Files.isRegularFile(pathOf(file))) {
                try (InputStream bytes = Files.newInputStream(pathOf(file))) {
                    return Arrays.equals(bytes.readNBytes(ELF_MAGIC.length), ELF_MAGIC)
                            || isForLinux(Inspection.of(pathOf(file)));
                } catch (IOException | LinkException reportedWhenItIsAdded) {
                    return false;
                }
            }
        }
        return true;
    }

    private static Path pathOf(Input.File file) {
        return Caller.current().resolve(Path.of(file.path()));
    }

    private static boolean isForLinux(Inspection file) {
        if (!file.members().isEmpty()) {
            return isForLinux(file.members().getFirst());
        }
        return file.format().startsWith("ELF")
                || file.machine().isEmpty()
                || file.machine().contains("linux");
    }

    /** The options that have a say in where the compiler looks. */
    private static List<String> locating(LinkLine line) {
        List<String> options = new ArrayList<>();
        String previous = "";
        for (String option : line.compilerOptions()) {
            if (previous.equals("-target")) {
                options.add("--target=" + option);
            } else if (option.startsWith("--target=") || option.startsWith("--gcc-")) {
                options.add(option);
            }
            previous = option;
        }
        return options;
    }

    private static CompilerFolders among(List<Path> listed) {
        Set<Path> folders = new LinkedHashSet<>();
        Path besideClang = null;
        for (Path named : listed) {
            Path folder = Caller.current().resolve(named);
            if (Files.isDirectory(folder) && !hasAnotherCLibrary(folder)) {
                folders.add(real(folder));
            }
            // clang lists PREFIX/lib/clang/VERSION, and takes libomp and libc++ from PREFIX/lib.
            Path parent = folder.getParent();
            if (besideClang == null && parent != null && parent.endsWith("clang")) {
                besideClang = parent.getParent();
            }
        }
        if (besideClang != null && !hasAnotherCLibrary(besideClang)) {
            folders.add(real(besideClang));
        }
        return new CompilerFolders(List.copyOf(folders), besideClang != null);
    }

    /** A compiler may bring a sysroot, whose libc, libm and libpthread cannot run beside the process's. */
    private static boolean hasAnotherCLibrary(Path folder) {
        Path libc = folder.resolve("libc.so.6");
        if (!Files.exists(libc)) {
            return Files.exists(folder.resolve("libc.so"));
        }
        return !Invocation.read("/proc/self/maps").contains(" " + real(libc) + "\n");
    }

    private static Path real(Path path) {
        try {
            return new File(path.toString()).getCanonicalFile().toPath();
        } catch (IOException _) {
            return path;
        }
    }
}
