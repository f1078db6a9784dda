package dev.tenon.platform.elf.read;

import dev.tenon.core.Problem;
import dev.tenon.host.Alignment;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Changes what a shared library asks of the loader, in a copy. No code or data moves: tables are patched where they lie,
 * and what does not fit there goes into a segment after the last, along with the table of segments.
 */
public final class SharedObjectEditor {
    /** No page is larger. */
    private static final long SEGMENT_ALIGNMENT = 64 << 10;

    private static final int PT_PHDR = 6;
    private static final int PF_R = 4;
    private static final int STB_GLOBAL = 1;
    private static final short UNVERSIONED = 1;
    private static final String NEEDED_VERSIONS = "its table of needed versions";

    private final SharedObject library;
    private final DynamicTables tables;
    private final ByteBuffer file;
    private final List<Piece> pieces = new ArrayList<>();
    private final ByteBuffer symbols;
    private final ByteArrayOutputStream added = new ByteArrayOutputStream();

    /** Of the new segment. It is as far into the file as into the image, as code that reads its own headers expects. */
    private final long addedOffset;

    private final long addedAddress;

    /** Bytes of the copy. Later ones overwrite earlier ones. */
    public record Piece(long offset, MemorySegment bytes) {}

    public SharedObjectEditor(SharedObject library) {
        this.library = library;
        tables = library.tables;
        file = library.input().buffer();
        pieces.add(new Piece(0, library.input().bytes()));
        int symbolsAt = tables.offsetOfTable(DynamicTables.DT_SYMTAB);
        symbols = buffer(tables.symbols.count() * ElfSymbols.ROW)
                .put(0, file, symbolsAt, tables.symbols.count() * ElfSymbols.ROW);
        pieces.add(new Piece(symbolsAt, MemorySegment.ofBuffer(symbols)));
        long first = tables.extent().start() & -SEGMENT_ALIGNMENT;
        addedOffset = Alignment.roundUp(Math.max(file.limit(), tables.extent().end() - first), SEGMENT_ALIGNMENT);
        addedAddress = first + addedOffset;
        added.writeBytes(new byte[tables.segments.limit() + DynamicTables.PROGRAM_HEADER_SIZE]);
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    /**
     * The loader keeps one definition of a unique symbol for the whole process, and never unloads the library that has it.
     * These become weak ones, which are shared within the library's scope.
     *
     * @param supplied those that it is to take from a library that it needs
     */
    public void weakenUniqueSymbols(Set<String> supplied) {
        for (int symbol : library.uniqueSymbols()) {
            int row = symbol * ElfSymbols.ROW;
            boolean takes = supplied.contains(tables.symbols.name(symbol));
            symbols.put(row + 4, (byte)
                    ((takes ? STB_GLOBAL : Elf.STB_WEAK) << 4 | tables.symbols.type(symbol))); // st_info
            if (takes) {
                symbols.putShort(row + 6, (short) 0).putLong(row + 8, 0); // st_shndx, st_value
                if (tables.has(DynamicTables.DT_VERSYM)) {
                    patch(
                            tables.offsetOfTable(DynamicTables.DT_VERSYM) + (long) symbol * Short.BYTES,
                            buffer(Short.BYTES).putShort(0, UNVERSIONED));
                }
            }
        }
    }

    /** Has the library ask for these files in place of these names, also where it says whose versions it needs. */
    public void replaceNeeded(Map<String, String> paths) {
        if (paths.isEmpty()) {
            return;
        }
        for (int at : tables.offsetsOfTag(DynamicTables.DT_NEEDED)) {
            String path = paths.get(tables.string(file.getLong(at)));
            if (path != null) {
                patchLong(at, addString(path));
            }
        }
        long at = tables.has(DynamicTables.DT_VERNEED) ? tables.offsetOfTable(DynamicTables.DT_VERNEED) : 0;
        for (long step = at; step > 0; at += step) {
            step = tables.word(file, at + 12, NEEDED_VERSIONS); // vn_next
            String path = paths.get(tables.string(tables.word(file, at + 4, NEEDED_VERSIONS))); // vn_file
            if (path != null) {
                patch(at + 4, buffer(Integer.BYTES).putInt(0, (int) addString(path)));
            }
        }
    }

    /** A copy has no folder of its own for {@code $ORIGIN} to mean. */
    public void replaceRunPath(String folders) {
        for (int at : tables.offsetsOfTag(tables.runPathTag())) {
            patchLong(at, addString(folders));
        }
    }

    /**
     * Shows {@code dladdr} the functions that are not exported, which a crash log would otherwise read from the file. They
     * go at the end of the last hash chain, with a hash that matches no name. Call this after any other change of symbols.
     */
    public void nameLocalFunctions() {
        ElfSymbols all = library.ownSymbols();
        if (all == null || !tables.has(DynamicTables.DT_GNU_HASH) || tables.gnuHashSize() == 0) {
            return;
        }
        ByteBuffer rows = buffer(all.count() * ElfSymbols.ROW);
        long names = align(1) - tables.tag(DynamicTables.DT_STRTAB);
        for (int symbol = 1; symbol < all.count(); symbol++) {
            if (all.binding(symbol) == Elf.STB_LOCAL
                    && all.type(symbol) == Elf.STT_FUNC
                    && all.size(symbol) > 0
                    && all.nameAt(symbol) > 0) {
                rows.putInt((int) (names + all.nameAt(symbol)))
                        .putShort((short) Elf.STT_FUNC)
                        .putShort((short) 1);
                rows.putLong(all.value(symbol)).putLong(all.size(symbol));
            }
        }
        int count = rows.position() / ElfSymbols.ROW;
        if (count == 0 || names + all.strings().limit() > Integer.MAX_VALUE) {
            return;
        }
        add(all.strings());
        patchTag(DynamicTables.DT_SYMTAB, align(Long.BYTES));
        add(symbols);
        add(rows.flip());
        int size = tables.gnuHashSize();
        ByteBuffer hashes = buffer(size + count * Integer.BYTES)
                .put(0, file, tables.offsetOfTable(DynamicTables.DT_GNU_HASH), size);
        hashes.putInt(size - Integer.BYTES, hashes.getInt(size - Integer.BYTES) & ~1); // The low bit ends a chain.
        patchTag(DynamicTables.DT_GNU_HASH, align(Long.BYTES));
        add(hashes.putInt(hashes.limit() - Integer.BYTES, 1));
    }

    /** What to write, in this order. */
    public List<Piece> pieces() {
        int oldSize = tables.segments.limit();
        int newSize = oldSize + DynamicTables.PROGRAM_HEADER_SIZE;
        if (added.size() == newSize) {
            return pieces;
        }
        ByteBuffer segment = ByteBuffer.wrap(added.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
        segment.put(0, tables.segments, 0, oldSize);
        for (int at = 0; at < oldSize; at += DynamicTables.PROGRAM_HEADER_SIZE) {
            if (segment.getInt(at) == PT_PHDR) {
                describe(segment.position(at), PT_PHDR, newSize, Long.BYTES);
            }
        }
        describe(segment.position(oldSize), DynamicTables.PT_LOAD, segment.limit(), tables.loadAlignment());
        patch(addedOffset, segment.clear());
        patchLong(32, addedOffset); // e_phoff
        patch(56, buffer(Short.BYTES).putShort(0, (short) (newSize / DynamicTables.PROGRAM_HEADER_SIZE))); // e_phnum
        patchTag(DynamicTables.DT_STRSZ, addedAddress + segment.limit() - tables.tag(DynamicTables.DT_STRTAB));
        return pieces;
    }

    private void describe(ByteBuffer header, int type, long size, long alignment) {
        header.putInt(type)
                .putInt(PF_R)
                .putLong(addedOffset)
                .putLong(addedAddress)
                .putLong(addedAddress);
        header.putLong(size).putLong(size).putLong(alignment);
    }

    /** Returns its distance from the table of names, which is all that the loader needs to find it. */
    private long addString(String text) {
        long offset = align(1) - tables.tag(DynamicTables.DT_STRTAB);
        if (offset > Integer.MAX_VALUE) {
            throw library.input()
                    .origin()
                    .error(Problem.Kind.UNSUPPORTED, "spans more than 2 GiB, and so cannot be loaded from memory");
        }
        added.writeBytes(text.getBytes(StandardCharsets.UTF_8));
        added.write(0);
        return offset;
    }

    /** Returns the address of what is added next. */
    private long align(int alignment) {
        added.writeBytes(new byte[-added.size() & (alignment - 1)]);
        return addedAddress + added.size();
    }

    private void add(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.limit()];
        bytes.get(0, copy);
        added.writeBytes(copy);
    }

    private void patchTag(long tag, long value) {
        for (int at : tables.offsetsOfTag(tag)) {
            patchLong(at, value);
        }
    }

    private void patchLong(long offset, long value) {
        patch(offset, buffer(Long.BYTES).putLong(0, value));
    }

    private void patch(long offset, ByteBuffer bytes) {
        pieces.add(new Piece(offset, MemorySegment.ofBuffer(bytes)));
    }
}
