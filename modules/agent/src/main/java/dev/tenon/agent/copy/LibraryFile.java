package dev.tenon.agent.copy;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The little that the agent must know of a file to tell whether Tenon is needed. Tenon itself would also take an object
 * or a linker script, which the JDK must go on refusing.
 *
 * @param soname empty if it has none, as are the paths
 * @param hasInterpreter whether it can be run as a program too
 */
record LibraryFile(String soname, List<String> needed, String rpath, String runpath, boolean hasInterpreter) {
    private static final int MAGIC_64_LITTLE = 0x0102; // EI_CLASS and EI_DATA
    private static final int ELF_MAGIC = 0x464c457f;
    private static final int HEADER_SIZE = 64;
    private static final int PROGRAM_HEADER_SIZE = 56;
    private static final int DYNAMIC_ENTRY_SIZE = 16;
    private static final int LARGEST_DYNAMIC = 1 << 20;
    private static final int LONGEST_STRING = 1 << 16;

    private static final int ET_DYN = 3;
    private static final int EM_X86_64 = 62;
    private static final int EM_AARCH64 = 183;
    private static final int PT_LOAD = 1;
    private static final int PT_DYNAMIC = 2;
    private static final int PT_INTERP = 3;
    private static final long DT_NEEDED = 1;
    private static final long DT_STRTAB = 5;
    private static final long DT_SONAME = 14;
    private static final long DT_RPATH = 15;
    private static final long DT_RUNPATH = 29;
    private static final long DT_FLAGS_1 = 0x6ffffffb;
    private static final long DF_1_PIE = 0x8000000;

    /** Returns null for all but a shared library of this machine. */
    static @Nullable LibraryFile read(File path) {
        if (!path.isFile()) {
            return null; // Opening a pipe would wait.
        }
        try (RandomAccessFile file = new RandomAccessFile(path, "r")) {
            ByteBuffer header = bytesAt(file, 0, HEADER_SIZE);
            boolean fits = header.getInt(0) == ELF_MAGIC
                    && header.getShort(4) == MAGIC_64_LITTLE
                    && header.getShort(16) == ET_DYN // e_type
                    && header.getShort(18) == machine(); // e_machine
            int count = Short.toUnsignedInt(header.getShort(56)); // e_phnum
            return fits ? read(file, bytesAt(file, header.getLong(32), count * PROGRAM_HEADER_SIZE)) : null;
        } catch (IOException _) {
            return null;
        }
    }

    private static int machine() {
        return switch (System.getProperty("os.arch")) {
            case "amd64" -> EM_X86_64;
            case "aarch64" -> EM_AARCH64;
            default -> -1;
        };
    }

    private static @Nullable LibraryFile read(RandomAccessFile file, ByteBuffer segments) throws IOException {
        ByteBuffer dynamic = null;
        boolean hasInterpreter = false;
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_SIZE) {
            hasInterpreter |= segments.getInt(at) == PT_INTERP;
            if (segments.getInt(at) == PT_DYNAMIC) {
                int size = Math.clamp(segments.getLong(at + 32), 0, LARGEST_DYNAMIC); // p_filesz
                dynamic = bytesAt(file, segments.getLong(at + 8), size); // p_offset
            }
        }
        if (dynamic == null || valuesOf(dynamic, DT_STRTAB).isEmpty()) {
            return null;
        }
        for (long flags : valuesOf(dynamic, DT_FLAGS_1)) {
            if ((flags & DF_1_PIE) != 0) {
                return null;
            }
        }
        long strings = offsetOf(segments, valuesOf(dynamic, DT_STRTAB).getFirst());
        return new LibraryFile(
                String.join("", stringsOf(file, strings, valuesOf(dynamic, DT_SONAME))),
                stringsOf(file, strings, valuesOf(dynamic, DT_NEEDED)),
                String.join(":", stringsOf(file, strings, valuesOf(dynamic, DT_RPATH))),
                String.join(":", stringsOf(file, strings, valuesOf(dynamic, DT_RUNPATH))),
                hasInterpreter);
    }

    private static List<Long> valuesOf(ByteBuffer dynamic, long tag) {
        List<Long> values = new ArrayList<>();
        for (int at = 0;
                at + DYNAMIC_ENTRY_SIZE <= dynamic.limit() && dynamic.getLong(at) != 0;
                at += DYNAMIC_ENTRY_SIZE) {
            if (dynamic.getLong(at) == tag) {
                values.add(dynamic.getLong(at + Long.BYTES));
            }
        }
        return values;
    }

    private static long offsetOf(ByteBuffer segments, long address) throws IOException {
        for (int at = 0; at < segments.limit(); at += PROGRAM_HEADER_SIZE) {
            long into = address - segments.getLong(at + 16); // p_vaddr
            if (segments.getInt(at) == PT_LOAD && into >= 0 && into < segments.getLong(at + 32)) {
                return segments.getLong(at + 8) + into;
            }
        }
        throw new IOException("no segment has the table of names");
    }

    private static List<String> stringsOf(RandomAccessFile file, long table, List<Long> offsets) throws IOException {
        List<String> strings = new ArrayList<>();
        for (long offset : offsets) {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            file.seek(table + offset);
            for (int next = file.read(); next > 0 && text.size() < LONGEST_STRING; next = file.read()) {
                text.write(next);
            }
            strings.add(text.toString(StandardCharsets.UTF_8));
        }
        return strings;
    }

    /** A channel would be closed by an interrupt, which {@code System.load} does not heed. */
    private static ByteBuffer bytesAt(RandomAccessFile file, long offset, int size) throws IOException {
        byte[] bytes = new byte[size];
        file.seek(offset);
        file.readFully(bytes);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
