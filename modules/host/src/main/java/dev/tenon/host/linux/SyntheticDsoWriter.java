package dev.tenon.host.linux;

import static dev.tenon.host.linux.ProgramHeaders.PF_R;
import static dev.tenon.host.linux.ProgramHeaders.PF_RW;
import static dev.tenon.host.linux.ProgramHeaders.PF_RX;

import dev.tenon.host.Alignment;
import dev.tenon.host.DynamicLoader.Export;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the smallest ELF shared object that makes the dynamic loader do what is wanted of it. */
final class SyntheticDsoWriter {
    private static final int ET_DYN = 3;
    static final int HEADER_SIZE = 64;
    static final int PROGRAM_HEADER_SIZE = 56;
    private static final int MAX_PROGRAM_HEADERS = 9;
    private static final int ROW_SIZE = 24; // Of a symbol, and of a relocation.
    private static final int ROW_WORDS = ROW_SIZE / Long.BYTES;
    private static final int INITIALIZER_AT = HEADER_SIZE + MAX_PROGRAM_HEADERS * PROGRAM_HEADER_SIZE;
    private static final int ANSWERS_AT = INITIALIZER_AT + Long.BYTES;

    static final int PT_LOAD = 1;
    private static final int PT_DYNAMIC = 2;
    static final int PT_TLS = 7;
    private static final int PT_GNU_EH_FRAME = 0x6474e550;
    private static final int PT_GNU_STACK = 0x6474e551;

    private static final int DT_NEEDED = 1;
    private static final int DT_HASH = 4;
    private static final int DT_STRTAB = 5;
    private static final int DT_SYMTAB = 6;
    private static final int DT_RELA = 7;
    private static final int DT_RELASZ = 8;
    private static final int DT_RELAENT = 9;
    private static final int DT_STRSZ = 10;
    private static final int DT_SYMENT = 11;
    private static final int DT_INIT = 12;
    private static final int DT_SONAME = 14;
    private static final int DT_RPATH = 15;
    private static final int DT_INIT_ARRAY = 25;
    private static final int DT_INIT_ARRAYSZ = 27;
    private static final int DT_FLAGS_1 = 0x6ffffffb;
    private static final int DF_1_INITFIRST = 0x20;
    private static final int MAX_FIXED_TAGS = 14;

    private static final int GLOBAL_OBJECT = 0x11;
    private static final int GLOBAL_FUNC = 0x12;
    private static final int GLOBAL_TLS = 0x16;
    private static final int GLOBAL_IFUNC = 0x1a;
    private static final int SHN_ABS = 0xfff1;

    private final List<Long> questions = new ArrayList<>();
    private final List<long[]> stringTags = new ArrayList<>();
    // A program may export thousands of names in a cold JVM, where an array costs a fraction of a buffer or a list.
    private byte[] strings = new byte[64];
    private int stringsSize = 1;
    private long[] symbols = new long[4 * ROW_WORDS];
    private int[] hashes = new int[4];
    private int symbolCount = 1;

    private long base;
    private long reserved;
    private long unwindTableSize;
    private long initializer;
    private byte[] code = {};
    private @Nullable ByteBuffer tlsImage;
    private long tlsSize;
    private long tlsAlignment = 1;

    /** What was written, once it is loaded, for one whose tables all lie in its first page. */
    static final class Loaded {
        final ByteBuffer bytes;
        /** What the loader adds to a symbol's value. */
        final long bias;

        private final long address;
        private final int dynamicAt;
        private final int hashAt;

        Loaded(Window page) {
            address = page.address();
            bytes = page.bytes();
            int header = HEADER_SIZE;
            while (bytes.getInt(header) != PT_DYNAMIC) {
                header += PROGRAM_HEADER_SIZE;
            }
            dynamicAt = (int) bytes.getLong(header + 8); // p_offset
            bias = address + dynamicAt - bytes.getLong(header + 16); // p_vaddr
            hashAt = offsetOf(DT_HASH);
        }

        private int valueAt(int tag) {
            int entry = dynamicAt;
            while (bytes.getLong(entry) != tag) {
                entry += 2 * Long.BYTES;
            }
            return entry + Long.BYTES;
        }

        /** The loader has made the addresses in a writable dynamic section absolute. */
        private int offsetOf(int table) {
            return Math.toIntExact(bytes.getLong(valueAt(table)) - address);
        }

        int size() {
            return offsetOf(DT_STRTAB) + (int) bytes.getLong(valueAt(DT_STRSZ));
        }

        byte[] strings() {
            byte[] strings = new byte[size() - offsetOf(DT_STRTAB)];
            bytes.get(offsetOf(DT_STRTAB), strings);
            return strings;
        }

        void moveTables(long symbols, long strings, long stringsSize) {
            bytes.putLong(valueAt(DT_SYMTAB), symbols).putLong(valueAt(DT_STRTAB), strings);
            bytes.putLong(valueAt(DT_STRSZ), stringsSize);
        }

        void setSymbolCount(int count) {
            bytes.putInt(hashAt + Integer.BYTES, count); // nchain
        }
    }

    /**
     * Reserves a range that follows the first page. The address is only a hint. A range for code begins with its unwind
     * table, and has spare {@link ProgramHeaders}.
     */
    void reserve(long address, long size, long unwindTableSize) {
        base = address;
        reserved = size;
        this.unwindTableSize = unwindTableSize;
    }

    boolean reserves() {
        return reserved != 0;
    }

    void soname(String name) {
        stringTags.add(new long[] {DT_SONAME, string(name.getBytes(StandardCharsets.UTF_8))});
    }

    void need(String library) {
        stringTags.add(new long[] {DT_NEEDED, string(library.getBytes(StandardCharsets.UTF_8))});
    }

    void runPath(String folders) {
        stringTags.add(new long[] {DT_RPATH, string(folders.getBytes(StandardCharsets.UTF_8))});
    }

    /** Has the loader call a function before any constructor of the libraries that come with this one. */
    void callFirst(long function) {
        initializer = function;
    }

    /** Has the loader run this code of the synthetic DSO's own earlier still. Not for one that reserves a range. */
    void runFirst(byte[] standalone) {
        code = standalone;
    }

    /** Has the loader call a function when it has applied the relocations that were asked for so far. */
    void callWhileRelocating(long function) {
        ask(LinuxMachine.OWN.absolute, symbol("__tenon_resolver", GLOBAL_IFUNC, SHN_ABS, function, 0));
    }

    void export(Export export) {
        symbol(
                export.name(),
                export.function() ? GLOBAL_FUNC : GLOBAL_OBJECT,
                SHN_ABS,
                export.address(),
                export.size());
    }

    /** Gives the synthetic DSO a thread-local block with this name, and returns the name's symbol. */
    int threadLocalBlock(String name, ByteBuffer initial, long size, long alignment) {
        tlsImage = initial;
        tlsSize = size;
        tlsAlignment = alignment;
        return symbol(name, GLOBAL_TLS, 1, 0, size);
    }

    void exportThreadLocal(Export export) {
        symbol(export.name(), GLOBAL_TLS, 1, export.address(), export.size());
    }

    int importThreadLocal(String name) {
        return symbol(name, GLOBAL_TLS, 0, 0, 0);
    }

    /** Has the loader apply a relocation, and returns where in the synthetic DSO the result will be. */
    int ask(int relocation, int symbol) {
        questions.add((long) symbol << 32 | relocation);
        return ANSWERS_AT + (questions.size() - 1) * Long.BYTES;
    }

    /** The address that the synthetic DSO's first byte was given. */
    long base() {
        return base;
    }

    private int string(byte[] text) {
        int offset = stringsSize;
        stringsSize += text.length + 1;
        strings = stringsSize <= strings.length ? strings : Arrays.copyOf(strings, 2 * stringsSize);
        System.arraycopy(text, 0, strings, offset, text.length);
        return offset;
    }

    private int symbol(String name, int info, int section, long value, long size) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        int hash = 0;
        for (byte letter : text) {
            hash = (hash << 4) + (letter & 0xff);
            hash = (hash ^ ((hash >>> 24) & 0xf0)) & 0x0fffffff;
        }
        if (symbolCount == hashes.length) {
            hashes = Arrays.copyOf(hashes, 4 * symbolCount);
            symbols = Arrays.copyOf(symbols, hashes.length * ROW_WORDS);
        }
        hashes[symbolCount] = hash;
        symbols[symbolCount * ROW_WORDS] = (long) section << 48 | (long) info << 32 | string(text);
        symbols[symbolCount * ROW_WORDS + 1] = value;
        symbols[symbolCount * ROW_WORDS + 2] = size;
        return symbolCount++;
    }

    byte[] toBytes() {
        int dynamicAt = ANSWERS_AT + questions.size() * Long.BYTES;
        int symbolsAt = dynamicAt + (stringTags.size() + MAX_FIXED_TAGS) * 2 * Long.BYTES;
        int relocationsAt = symbolsAt + symbolCount * ROW_SIZE;
        int hashAt = relocationsAt + questions.size() * ROW_SIZE;
        int stringsAt = hashAt + (2 + 2 * symbolCount) * Integer.BYTES;
        int tlsAt = Math.toIntExact(Alignment.roundUp(stringsAt + stringsSize, tlsAlignment));
        int size = Math.addExact(tlsAt, tlsImage == null ? 0 : tlsImage.limit());
        int codeAt = code.length == 0 ? size : Math.toIntExact(Alignment.roundUp(size, Syscalls.PAGE));

        ByteBuffer out = ByteBuffer.allocate(codeAt + code.length).order(ByteOrder.LITTLE_ENDIAN);
        out.position(HEADER_SIZE);
        segment(out, PT_LOAD, PF_RW, 0, size, size, Syscalls.PAGE);
        if (reserved != 0) {
            segment(out, PT_LOAD, PF_R, Syscalls.PAGE, 0, reserved, Syscalls.PAGE);
        }
        if (unwindTableSize != 0) {
            out.position(HEADER_SIZE + (ProgramHeaders.THREAD_LOCALS + 1) * PROGRAM_HEADER_SIZE);
            segment(out, PT_GNU_EH_FRAME, PF_R, Syscalls.PAGE, 0, unwindTableSize, Integer.BYTES);
        }
        if (code.length != 0) {
            segment(out, PT_LOAD, PF_RX, codeAt, code.length, code.length, Syscalls.PAGE);
            out.put(codeAt, code);
        }
        segment(out, PT_DYNAMIC, PF_RW, dynamicAt, symbolsAt - dynamicAt, symbolsAt - dynamicAt, Long.BYTES);
        segment(out, PT_GNU_STACK, PF_RW, 0, 0, 0, 16); // Without it the loader makes every stack executable.
        if (tlsImage != null) {
            segment(out, PT_TLS, PF_R, tlsAt, tlsImage.limit(), tlsSize, tlsAlignment);
            out.put(tlsAt, tlsImage, 0, tlsImage.limit());
        }
        header(out, (out.position() - HEADER_SIZE) / PROGRAM_HEADER_SIZE);
        out.putLong(INITIALIZER_AT, initializer);
        dynamic(out.position(dynamicAt), symbolsAt, relocationsAt, hashAt, stringsAt);
        initializers(out, codeAt);
        tables(out.position(symbolsAt), hashAt);
        return out.put(stringsAt, strings, 0, stringsSize).array();
    }

    private static void header(ByteBuffer out, int programHeaders) {
        out.position(0).putLong(0x00010102464c457fL).putLong(0); // e_ident: 64-bit, little-endian, version 1
        out.putShort((short) ET_DYN)
                .putShort((short) LinuxMachine.OWN.elfNumber)
                .putInt(1);
        out.putLong(0).putLong(HEADER_SIZE).putLong(0).putInt(0); // e_entry, e_phoff, e_shoff, e_flags
        out.putShort((short) HEADER_SIZE).putShort((short) PROGRAM_HEADER_SIZE).putShort((short) programHeaders);
    }

    private void segment(ByteBuffer out, int type, int flags, long offset, long inFile, long inMemory, long alignment) {
        // The loader of RHEL 8 refuses an offset beyond the end of the file, even if nothing is to be read there.
        out.putInt(type).putInt(flags).putLong(inFile == 0 && type == PT_LOAD ? 0 : offset);
        out.putLong(base + offset).putLong(base + offset);
        out.putLong(inFile).putLong(inMemory).putLong(alignment);
    }

    private void dynamic(ByteBuffer out, int symbolsAt, int relocationsAt, int hashAt, int stringsAt) {
        for (long[] tag : stringTags) {
            out.putLong(tag[0]).putLong(tag[1]);
        }
        out.putLong(DT_HASH).putLong(base + hashAt);
        out.putLong(DT_STRTAB).putLong(base + stringsAt).putLong(DT_STRSZ).putLong(stringsSize);
        out.putLong(DT_SYMTAB).putLong(base + symbolsAt).putLong(DT_SYMENT).putLong(ROW_SIZE);
        if (!questions.isEmpty()) {
            out.putLong(DT_RELA)
                    .putLong(base + relocationsAt)
                    .putLong(DT_RELAENT)
                    .putLong(ROW_SIZE);
            out.putLong(DT_RELASZ).putLong(hashAt - relocationsAt);
        }
    }

    private void initializers(ByteBuffer out, int codeAt) {
        if (code.length != 0) {
            out.putLong(DT_INIT).putLong(base + codeAt);
        }
        if (initializer != 0) {
            out.putLong(DT_INIT_ARRAY)
                    .putLong(base + INITIALIZER_AT)
                    .putLong(DT_INIT_ARRAYSZ)
                    .putLong(Long.BYTES);
        }
        if (code.length != 0 || initializer != 0) {
            out.putLong(DT_FLAGS_1).putLong(DF_1_INITFIRST);
        }
    }

    /** The symbols, the relocations, and a hash table with as many buckets as symbols. */
    private void tables(ByteBuffer out, int hashAt) {
        int[] table = new int[2 + 2 * symbolCount];
        table[0] = symbolCount;
        table[1] = symbolCount;
        for (int index = 0; index < symbolCount; index++) {
            int bucket = 2 + hashes[index] % symbolCount;
            table[2 + symbolCount + index] = table[bucket];
            table[bucket] = index;
        }
        out.slice(hashAt, table.length * Integer.BYTES)
                .order(out.order())
                .asIntBuffer()
                .put(table);
        out.asLongBuffer().put(symbols, 0, symbolCount * ROW_WORDS);
        out.position(out.position() + symbolCount * ROW_SIZE);
        for (int index = 0; index < questions.size(); index++) {
            out.putLong(base + ANSWERS_AT + (long) index * Long.BYTES)
                    .putLong(questions.get(index))
                    .putLong(0);
        }
    }
}
