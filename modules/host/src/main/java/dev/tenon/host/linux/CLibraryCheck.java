package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.ProcessHost;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a process whose C library is not glibc, or is too old. Asking the library takes the JDK's linker, which a
 * session that opens must not wait for. So the library is asked only if its file does not show that it will do.
 */
final class CLibraryCheck {
    private static final int OLDEST_MINOR_VERSION = 28;

    /** The ELF hash of "GLIBC_2.28". */
    private static final int OLDEST_VERSION_HASH = 0x06969188;

    private static final String VERSION = "gnu_get_libc_version";
    private static final File PROGRAM = new File("/proc/self/exe");
    private static final int PT_INTERP = 3;
    private static final int SHT_GNU_VERDEF = 0x6ffffffd;
    private static final int MAX_TABLE = 1 << 16;

    private static volatile boolean willDo;
    private static volatile @Nullable String loader;

    private CLibraryCheck() {}

    /** For a session that opens. A lack of descriptors, which would spoil the JDK's linker for good, puts it off. */
    static void checkEarly() {
        if (willDo) {
            return;
        }
        String loader = "";
        try {
            loader = loaderOf(PROGRAM);
            willDo = hasRecentGlibc(new File(loader).getCanonicalFile());
        } catch (IOException _) {
            if (PROGRAM.exists()) {
                return;
            }
        } catch (IndexOutOfBoundsException _) {
            // The library is asked.
        }
        if (new File(loader).getName().startsWith("ld-musl-")) {
            throw refusal("musl");
        }
        check();
    }

    /** The dynamic loader, as the JVM's own executable names it. */
    static String loader() {
        String known = loader;
        try {
            known = known == null ? loaderOf(PROGRAM) : known;
            // A JVM that was started through the loader has that for its executable.
            known = known.isEmpty() ? PROGRAM.getCanonicalPath() : known;
        } catch (IOException e) {
            throw Origin.of(PROGRAM.getPath()).error(Problem.Kind.HOST_FAILURE, Input.whyUnreadable(e), e);
        }
        loader = known;
        return known;
    }

    static List<Path> foldersOfLoader() {
        try {
            Path file = Path.of(loader()).toRealPath();
            return List.of(file.resolveSibling(""), file.resolveSibling("../lib64"));
        } catch (IOException _) {
            return List.of();
        }
    }

    /** For the first link. */
    static void check() {
        SymbolLookup library = willDo ? null : Linker.nativeLinker().defaultLookup();
        if (library == null || library.find("mmap").isEmpty()) {
            return;
        }
        if (library.find(VERSION).isEmpty()) {
            throw refusal("another C library");
        } else if (minorOf(version()) < OLDEST_MINOR_VERSION) {
            throw refusal("glibc " + version());
        }
        willDo = true;
    }

    /** That of the process's glibc, such as "2.28". */
    static String version() {
        MemorySegment function = Linker.nativeLinker().defaultLookup().findOrThrow(VERSION);
        return NativeMemory.getString(ProcessHost.invoke(function.address()));
    }

    static int minorOf(String version) {
        return version.startsWith("2.") ? Integer.parseInt(version.split("\\.", -1)[1]) : Integer.MAX_VALUE;
    }

    private static LinkException refusal(String library) {
        return Origin.NONE.error(
                Problem.Kind.UNSUPPORTED,
                "Tenon cannot link into Linux with " + library + ": it needs glibc 2." + OLDEST_MINOR_VERSION
                        + " or later");
    }

    /** Empty if it names none. */
    private static String loaderOf(File program) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(program, "r")) {
            ByteBuffer header = read(file, 0, 64);
            int size = header.getShort(54); // e_phentsize
            ByteBuffer segments = read(file, header.getLong(32), (long) size * header.getShort(56));
            for (int at = 0; at < segments.limit(); at += size) {
                if (segments.getInt(at) == PT_INTERP) {
                    ByteBuffer name = read(file, segments.getLong(at + 8), segments.getLong(at + 32));
                    String padded = StandardCharsets.UTF_8.decode(name).toString();
                    return padded.substring(0, padded.indexOf(0));
                }
            }
            return "";
        }
    }

    /** A loader works only with the C library of its own build, which lies beside it or in lib64. */
    private static boolean hasRecentGlibc(File loader) throws IOException {
        File library = new File(loader.getParent(), "libc.so.6");
        library = library.isFile() ? library : new File(loader.getParent(), "../lib64/libc.so.6");
        if (!loader.getName().startsWith("ld-") || !library.isFile()) {
            return false;
        }
        try (RandomAccessFile file = new RandomAccessFile(library, "r")) {
            ByteBuffer header = read(file, 0, 64);
            int size = header.getShort(58); // e_shentsize
            ByteBuffer sections = read(file, header.getLong(40), (long) size * header.getShort(60));
            for (int at = 0; at < sections.limit(); at += size) {
                if (sections.getInt(at + 4) == SHT_GNU_VERDEF) {
                    return definesOldestVersion(read(file, sections.getLong(at + 24), sections.getLong(at + 32)));
                }
            }
            return false;
        }
    }

    private static boolean definesOldestVersion(ByteBuffer versions) {
        int at = 0;
        while (versions.getInt(at + 8) != OLDEST_VERSION_HASH && versions.getInt(at + 16) > 0) { // vd_hash, vd_next
            at += versions.getInt(at + 16);
        }
        return versions.getInt(at + 8) == OLDEST_VERSION_HASH;
    }

    private static ByteBuffer read(RandomAccessFile file, long offset, long size) throws IOException {
        byte[] bytes = new byte[Math.clamp(size, 0, MAX_TABLE)];
        file.seek(offset);
        file.readFully(bytes);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
