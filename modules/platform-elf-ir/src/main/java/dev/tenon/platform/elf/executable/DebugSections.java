package dev.tenon.platform.elf.executable;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.relocate.LoadTimeValue;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.ElfMachine;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.ElfSections;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Joins and relocates the objects' DWARF, from which debuggers, sanitizers and a program's own backtraces take lines. An
 * object whose DWARF cannot be read, such as one that is compressed with zstd, runs without it.
 */
final class DebugSections {
    private static final int COMPRESSION_HEADER_SIZE = 24;
    private static final int ELFCOMPRESS_ZLIB = 1;

    /** No stream of zlib's expands more. */
    private static final int MOST_EXPANSION = 1032;

    private static final int R_X86_64_DTPOFF64 = 17;
    private static final int R_X86_64_DTPOFF32 = 21;
    private static final int R_AARCH64_TLS_DTPREL = 1029;

    /** By name. */
    final Map<String, Output> outputs = new LinkedHashMap<>(0);

    private final Map<BatchUnit, Source> sources = new LinkedHashMap<>(0);
    private final PartLink link;
    private final LargeBuffers buffers;

    /** The pieces follow each other. */
    static final class Output {
        final List<ByteBuffer> pieces = new ArrayList<>();
        long size;
    }

    /** By section: its contents if it is kept, and its offset in its output. */
    private static final class Source {
        final PlacedObject placed;
        final ElfSections sections;
        final @Nullable ByteBuffer[] contents;
        final long[] offsets;

        Source(PlacedObject placed) {
            this.placed = placed;
            sections = ((ElfObject) placed.object).sections();
            contents = new ByteBuffer[sections.count()];
            offsets = new long[sections.count()];
        }
    }

    DebugSections(PartLink link, LargeBuffers buffers) {
        this.link = link;
        this.buffers = buffers;
        for (PlacedObject placed : link.objects) {
            Source source = ((ElfObject) placed.object).hasDebugSections() ? read(placed) : null;
            if (source != null) {
                place(source);
                sources.put(placed.unit, source);
            }
        }
        for (Source source : sources.values()) {
            for (int section = 1; section < source.contents.length; section++) {
                ByteBuffer contents = source.contents[section];
                if (contents != null && source.sections.hasRelocations(section)) {
                    relocate(source, section, contents);
                }
            }
        }
    }

    private @Nullable Source read(PlacedObject placed) {
        Source source = new Source(placed);
        ElfSections sections = source.sections;
        try {
            for (int section = 1; section < sections.count(); section++) {
                int group = sections.comdatOf(section);
                if (sections.role(section) == SectionRole.NONE
                        && sections.nameStartsWith(section, ".debug_")
                        && sections.hasContents(section)
                        && !sections.name(section).endsWith(".dwo")
                        && (group < 0 || placed.unit.wins(group))) {
                    source.contents[section] = contentsOf(sections, section);
                    var _ = sections.relocationsOfUnloaded(section);
                }
            }
            return source;
        } catch (DataFormatException | LinkException unreadable) {
            return null;
        }
    }

    private ByteBuffer contentsOf(ElfSections sections, int section) throws DataFormatException {
        ByteBuffer stored = sections.contents(section);
        if ((sections.flags(section) & Elf.SHF_COMPRESSED) == 0) {
            return sections.hasRelocations(section)
                    ? buffers.take(stored.limit()).put(stored)
                    : stored;
        }
        if (stored.limit() < COMPRESSION_HEADER_SIZE
                || stored.getInt(0) != ELFCOMPRESS_ZLIB
                || Long.compareUnsigned(stored.getLong(8), (long) MOST_EXPANSION * stored.limit()) > 0) {
            throw new DataFormatException();
        }
        ByteBuffer plain = buffers.take(stored.getLong(8)); // ch_size
        Inflater inflater = new Inflater();
        try {
            byte[] packed = new byte[stored.limit() - COMPRESSION_HEADER_SIZE];
            stored.get(COMPRESSION_HEADER_SIZE, packed);
            inflater.setInput(packed);
            if (inflater.inflate(plain) != plain.limit()) {
                throw new DataFormatException();
            }
        } finally {
            inflater.end();
        }
        return plain;
    }

    private void place(Source source) {
        for (int section = 1; section < source.contents.length; section++) {
            ByteBuffer contents = source.contents[section];
            if (contents != null) {
                String name = source.sections.name(section);
                outputs.putIfAbsent(name, new Output());
                Output output = Objects.requireNonNull(outputs.get(name));
                source.offsets[section] = output.size;
                output.pieces.add(contents);
                output.size += contents.limit();
            }
        }
    }

    private void relocate(Source source, int section, ByteBuffer out) {
        ByteBuffer table = source.sections.relocationsOfUnloaded(section);
        ElfMachine types = ((ElfObject) source.placed.object).relocationTypes();
        // In these two, a pair of zeros would end the list.
        String name = source.sections.name(section);
        long leftOut = name.equals(".debug_ranges") || name.equals(".debug_loc") ? 1 : 0;
        for (int row = 0; row <= table.limit() - Elf.RELA_SIZE; row += Elf.RELA_SIZE) {
            long offset = table.getLong(row);
            int type = table.getInt(row + 8);
            int symbol = table.getInt(row + 12);
            int width = type == R_AARCH64_TLS_DTPREL ? Long.BYTES : types.width(type);
            if (offset >= 0 && offset <= out.limit() - width && source.placed.hasSymbol(symbol)) {
                boolean isOffsetInBlock =
                        type == R_X86_64_DTPOFF32 || type == R_X86_64_DTPOFF64 || type == R_AARCH64_TLS_DTPREL;
                long base = isOffsetInBlock ? threadLocal(source.placed, symbol) : valueOf(source, symbol);
                long value =
                        BatchUnit.isAddress(base) && !LoadTimeValue.is(base) ? base + table.getLong(row + 16) : leftOut;
                if (width == Long.BYTES) {
                    out.putLong((int) offset, value);
                } else if (width == Integer.BYTES) {
                    out.putInt((int) offset, (int) value);
                }
            }
        }
    }

    private long threadLocal(PlacedObject placed, int symbol) {
        TlsAddress variable = link.threadLocals.locate(placed, symbol);
        return variable == null ? BatchUnit.LEFT_OUT : variable.offset();
    }

    private long valueOf(Source source, int symbol) {
        PlacedObject placed = source.placed;
        int section = placed.symbols.section(symbol);
        if (section <= 0) {
            return placed.isGlobal(symbol)
                    ? placed.unit.addressAtHand(placed.entryOf(symbol))
                    : placed.symbols.value(symbol);
        } else if (placed.isLive(section)) {
            return placed.address(section) + placed.symbols.value(symbol);
        } else if (source.contents[section] != null) {
            return source.offsets[section] + placed.symbols.value(symbol);
        }
        return source.sections.role(section) == SectionRole.NONE ? keptCopyOf(source, section) : BatchUnit.LEFT_OUT;
    }

    /** gcc's {@code -g3} has a group for each header's macros, and refers to it even if another object's is kept. */
    private long keptCopyOf(Source source, int section) {
        int group = source.sections.comdatOf(section);
        Batch.Definition winner = group < 0 ? null : source.placed.unit.targetOf(group);
        Source other = winner == null ? null : sources.get(winner.unit());
        for (int kept = 1; winner != null && other != null && kept < other.contents.length; kept++) {
            if (other.sections.comdatOf(kept) == winner.entry() && other.contents[kept] != null) {
                return other.offsets[kept];
            }
        }
        return BatchUnit.LEFT_OUT;
    }
}
