package dev.tenon.bench;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A file to link, the name to link it from, and a proof that the result works. */
public enum Workload {
    TINY("tiny", ".o", UnitTemplate.NAME),
    SQLITE("libsqlite3", ".a", "sqlite3_open"),
    CRYPTO("libcrypto", ".a", "EVP_DigestInit_ex"),
    PYTHON("libpython3.11-pic", ".a", "Py_Initialize", "expat", "z"),
    PROTOBUF("libprotobuf", ".a", "", "z"),
    LARGE_ELF("large-elf", ".a", "large_run"),
    LARGE_MACH_O("large-macho", ".a", "large_run"),
    LARGE_COFF("large-coff", ".a", "large_run");

    /** As many as inputs/large-program writes. */
    private static final int LARGE_FILES = 400;

    private static final String PROTOBUF_HTONL = "_ZN6google8protobuf6ghtonlEj";

    private final String stem;
    private final Path file;
    /** Empty if the archive is linked whole. */
    private final String entry;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> libraries;

    Workload(String stem, String suffix, String entry, String... libraries) {
        this.libraries = List.of(libraries);
        this.stem = stem;
        this.file = Path.of(stem + suffix);
        this.entry = entry;
    }

    Path file() {
        return file;
    }

    /** The same code, prebuilt. Without the slash, dlopen would search the system's folders. */
    String sharedLibrary() {
        return "./" + stem + ".so";
    }

    String entry() {
        return entry;
    }

    void linkInto(Library library) {
        linkInto(library, file);
    }

    void linkInto(Library library, Path copy) {
        library.add(copy, entry.isEmpty() ? new InputOption[] {InputOption.WHOLE_ARCHIVE} : new InputOption[0]);
        for (String name : libraries) {
            library.addLibrary(name);
        }
        if (entry.isEmpty()) {
            library.initialize();
        } else {
            var _ = library.findOrThrow(entry);
        }
    }

    /** What makes mold link the same members. Debian's libprotobuf.a is position-independent only for a program. */
    List<String> linkLine() {
        List<String> line = new ArrayList<>(
                this == PROTOBUF
                        ? List.of(
                                "-pie",
                                "--export-dynamic",
                                "--unresolved-symbols=ignore-all",
                                "--whole-archive",
                                file.toString(),
                                "--no-whole-archive",
                                "libstdc++.so")
                        : List.of("-shared", "-Bsymbolic", "-u", entry, file.toString()));
        libraries.forEach(name -> line.add("lib" + name + ".so"));
        return line;
    }

    /** Runs the linked code, and throws if its answer is wrong. */
    void exercise(Library library) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            switch (this) {
                case TINY -> Calls.checkTiny(library.findOrThrow(entry));
                case SQLITE -> query(library, arena);
                case CRYPTO -> digest(library, arena);
                case PYTHON ->
                    Calls.expect(
                            /* 3.11 */ 0x030b, library.findOrThrow("Py_Version").get(JAVA_INT, 0) >> 16);
                case PROTOBUF -> Calls.expect(0x4142, Calls.call(library, JAVA_INT, PROTOBUF_HTONL, 0x42410000));
                case LARGE_ELF, LARGE_MACH_O, LARGE_COFF ->
                    Calls.expect(
                            LARGE_FILES,
                            library.downcall(library.findOrThrow(entry), FunctionDescriptor.of(JAVA_INT))
                                    .invoke());
            }
        }
    }

    private static void query(Library sqlite, Arena arena) throws Throwable {
        MemorySegment result = arena.allocate(ADDRESS);
        Calls.expect(0, Calls.call(sqlite, JAVA_INT, "sqlite3_open", arena.allocateFrom(":memory:"), result));
        MemorySegment db = result.get(ADDRESS, 0);
        MemorySegment sql = arena.allocateFrom("SELECT 6 * 7");
        Calls.expect(0, Calls.call(sqlite, JAVA_INT, "sqlite3_prepare_v2", db, sql, -1, result, NULL));
        MemorySegment statement = result.get(ADDRESS, 0);
        Calls.expect(/* SQLITE_ROW */ 100, Calls.call(sqlite, JAVA_INT, "sqlite3_step", statement));
        Calls.expect(42, Calls.call(sqlite, JAVA_INT, "sqlite3_column_int", statement, 0));
        Calls.expect(0, Calls.call(sqlite, JAVA_INT, "sqlite3_finalize", statement));
        Calls.expect(0, Calls.call(sqlite, JAVA_INT, "sqlite3_close", db));
    }

    private static void digest(Library crypto, Arena arena) throws Throwable {
        byte[] text = "abc".getBytes(US_ASCII);
        MemorySegment data = arena.allocateFrom(JAVA_BYTE, text);
        MemorySegment digest = arena.allocate(32);
        Object sha256 = Calls.call(crypto, ADDRESS, "EVP_sha256");
        Calls.expect(1, Calls.call(crypto, JAVA_INT, "EVP_Digest", data, data.byteSize(), digest, NULL, sha256, NULL));
        Calls.expect(
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text)),
                HexFormat.of().formatHex(digest.toArray(JAVA_BYTE)));
    }
}
