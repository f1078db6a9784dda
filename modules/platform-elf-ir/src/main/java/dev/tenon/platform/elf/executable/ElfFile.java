package dev.tenon.platform.elf.executable;

import dev.tenon.host.Alignment;
import dev.tenon.platform.elf.read.Elf;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** The headers of an executable, and where in the file each piece of it goes. */
final class ElfFile {
    static final int PT_LOAD = 1;
    static final int PT_DYNAMIC = 2;
    static final int PT_TLS = 7;
    static final int PT_GNU_EH_FRAME = 0x6474e550;
    static final int PT_GNU_STACK = 0x6474e551;
    static final int PT_GNU_RELRO = 0x6474e552;
    static final int PF_X = 1;
    static final int PF_W = 2;
    static final int PF_R = 4;

    private static final int PT_INTERP = 3;
    private static final int PT_PHDR = 6;
    private static final int HEADER_SIZE = 64;
    private static final int SEGMENT_SIZE = 56;
    private static final int SECTION_SIZE = 64;
    private static final int MAX_SEGMENTS = 16;
    private static final int INTERPRETER_AT = HEADER_SIZE + MAX_SEGMENTS * SEGMENT_SIZE;

    private final Abi abi;
    private final long base;
    private final byte[] interpreter;
    private final List<Segment> segments = new ArrayList<>();
    private final Map<Section, Header> sections = new EnumMap<>(Section.class);
    private final Map<String, Header> unloaded = new LinkedHashMap<>();
    private final List<FutureTask<?>> writings = new ArrayList<>(0);
    private OutputFile output = new OutputFile();
    private long size;

    private record Segment(int type, int flags, long offset, long address, long stored, long size, long alignment) {}

    private record Header(long address, long offset, long size, int info) {}

    ElfFile(Abi abi, long base, String interpreter) {
        this.abi = abi;
        this.base = base;
        this.interpreter = (interpreter + "\0").getBytes(StandardCharsets.UTF_8);
        long end = base + INTERPRETER_AT + this.interpreter.length;
        load(PF_R, base, end, end);
        section(Section.INTERPRETER, base + INTERPRETER_AT, end, 0);
    }

    /** Adds a segment after the last, of which the file has the bytes up to the first end. */
    void load(int flags, long start, long storedEnd, long end) {
        long offset = Alignment.roundUp(size, abi.pageSize()) + (start & (abi.pageSize() - 1));
        segments.add(new Segment(PT_LOAD, flags, offset, start, storedEnd - start, end - start, abi.pageSize()));
        size = offset + storedEnd - start;
    }

    /** Adds a segment that lies within a loaded one. */
    void mark(int type, int flags, long address, long stored, long length, long alignment) {
        segments.add(
                new Segment(type, flags, address == 0 ? 0 : offsetOf(address), address, stored, length, alignment));
    }

    private long offsetOf(long address) {
        Segment below = segments.getFirst();
        for (Segment segment : segments) {
            below = segment.type() == PT_LOAD && segment.address() <= address ? segment : below;
        }
        return below.offset() + address - below.address();
    }

    void put(long address, ByteBuffer bytes) {
        output.add(offsetOf(address), bytes);
    }

    /** Has another core write what has been put so far, which must be final. {@link #awaitWriting} must follow. */
    void startWriting(Path file) {
        writings.add(output.startWritingTo(file));
        output = new OutputFile();
    }

    void awaitWriting() {
        if (!writings.isEmpty()) {
            try {
                OutputFile.finish(writings.removeLast());
            } finally {
                awaitWriting();
            }
        }
    }

    void section(Section section, long start, long end, int info) {
        boolean isLoaded = (section.flags & Elf.SHF_ALLOC) != 0;
        sections.put(section, new Header(isLoaded ? start : 0, offsetOf(start), end - start, info));
    }

    /** Adds a section that is not loaded, after all segments. */
    void append(String name, List<ByteBuffer> pieces) {
        long start = size;
        for (ByteBuffer piece : pieces) {
            append(piece);
        }
        unloaded.put(name, new Header(0, start, size - start, 0));
    }

    private void append(ByteBuffer piece) {
        output.add(size, piece);
        size += piece.limit();
    }

    void write(long entry, Path file) {
        int count = Section.values().length + unloaded.size();
        long table = appendSectionHeaders(count);
        ByteBuffer out = Tables.of(INTERPRETER_AT + interpreter.length);
        int segmentCount = segments.size() + 2;
        out.putInt(Elf.MAGIC).putInt(0x01_01_02).putLong(0); // 64 bits, little-endian, version 1
        out.putShort((short) Elf.ET_EXEC).putShort((short) abi.machine()).putInt(1);
        out.putLong(entry).putLong(HEADER_SIZE).putLong(table).putInt(0);
        out.putShort((short) HEADER_SIZE).putShort((short) SEGMENT_SIZE).putShort((short) segmentCount);
        out.putShort((short) SECTION_SIZE).putShort((short) count).putShort((short) Section.SECTION_NAMES.index());
        long headersSize = (long) segmentCount * SEGMENT_SIZE;
        put(out, new Segment(PT_PHDR, PF_R, HEADER_SIZE, base + HEADER_SIZE, headersSize, headersSize, Long.BYTES));
        put(
                out,
                new Segment(
                        PT_INTERP,
                        PF_R,
                        INTERPRETER_AT,
                        base + INTERPRETER_AT,
                        interpreter.length,
                        interpreter.length,
                        1));
        for (boolean loaded : new boolean[] {true, false}) {
            for (Segment segment : segments) {
                if ((segment.type() == PT_LOAD) == loaded) {
                    put(out, segment);
                }
            }
        }
        output.add(0, out.put(INTERPRETER_AT, interpreter));
        output.writeTo(file);
    }

    private static void put(ByteBuffer out, Segment segment) {
        out.putInt(segment.type()).putInt(segment.flags()).putLong(segment.offset());
        out.putLong(segment.address()).putLong(segment.address());
        out.putLong(segment.stored()).putLong(segment.size()).putLong(segment.alignment());
    }

    /** Returns where they are. */
    private long appendSectionHeaders(int count) {
        ByteArrayOutputStream names = new ByteArrayOutputStream();
        ByteBuffer out = Tables.of((long) count * SECTION_SIZE);
        for (Section section : Section.values()) {
            out.putInt(addName(names, section.title)).putInt(section.type).putLong(section.flags);
            put(
                    out,
                    sections.getOrDefault(section, new Header(0, 0, 0, 0)),
                    section.linked().index(),
                    section.entrySize);
        }
        for (Map.Entry<String, Header> section : unloaded.entrySet()) {
            out.putInt(addName(names, section.getKey()))
                    .putInt(Elf.SHT_PROGBITS)
                    .putLong(0);
            put(out, section.getValue(), 0, 0);
        }
        int ofNames = Section.SECTION_NAMES.index() * SECTION_SIZE;
        out.putLong(ofNames + 24, size).putLong(ofNames + 32, names.size()); // sh_offset, sh_size
        append(ByteBuffer.wrap(names.toByteArray()));
        size = Alignment.roundUp(size, Long.BYTES);
        long table = size;
        append(out);
        return table;
    }

    private static int addName(ByteArrayOutputStream names, String name) {
        int at = names.size();
        names.writeBytes(name.getBytes(StandardCharsets.UTF_8));
        names.write(0);
        return at;
    }

    private static void put(ByteBuffer out, Header header, int link, int entrySize) {
        out.putLong(header.address()).putLong(header.offset()).putLong(header.size());
        out.putInt(link)
                .putInt(header.info())
                .putLong(entrySize == 0 ? 1 : Math.min(entrySize, Long.BYTES))
                .putLong(entrySize);
    }
}
