package dev.tenon.jitlink.link;

import static dev.tenon.jitlink.link.PlacedObject.FAR;
import static dev.tenon.jitlink.link.PlacedObject.THREAD_LOCAL;

import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.object.Symbols;
import dev.tenon.jitlink.x86_64.Stubs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives every live section of a part its stream and its offset. */
public final class SectionPlacer {

    /** With more zero-fill than this, a slab would not find room, so the large pieces lie apart. */
    private static final long MAX_NEAR_ZEROS = 1L << 30;

    private static final long LARGE_PIECE = 1 << 20;
    private static final long CEILING = 1L << 50;

    final Layout layout;
    public final Map<String, GatheredSection> gathered = new LinkedHashMap<>(0);

    /** The thread-locals: how many bytes have initial values, how many there are, and their alignment. */
    long tlsInitialized;

    long tlsSize;
    long tlsAlignment = 1;

    private final long farFrom;

    SectionPlacer(List<PlacedObject> objects) {
        layout = new Layout(objects.size());
        long zeros = 0;
        for (PlacedObject placed : objects) {
            zeros = Math.min(zeros + placed.object.zeroBytes(), CEILING);
        }
        farFrom = zeros > MAX_NEAR_ZEROS ? LARGE_PIECE : Long.MAX_VALUE;
        for (PlacedObject placed : objects) {
            place(placed);
        }
        tlsInitialized = tlsSize;
        for (PlacedObject placed : objects) {
            if (placed.object.usesThreadLocals()) {
                placeZeroThreadLocals(placed);
            }
        }
        layout.endRun(placeGathered());
    }

    private void place(PlacedObject placed) {
        for (int section = 1; section < placed.streams.length; section++) {
            if (placed.isLive(section)) {
                place(placed, section, placed.sections.size(section), placed.sections.alignment(section));
            }
        }
        placeCommons(placed, false);
        // At least a granule of code, so that the unit has an address of its own.
        placed.run = layout.endRun(Math.max(1, placed.object.frames()));
    }

    private void place(PlacedObject placed, int section, long size, long alignment) {
        SectionRole role = placed.sections.role(section);
        switch (role) {
            case CODE -> put(placed, section, Layout.CODE, size, alignment);
            case CONSTANTS, EH_FRAME -> put(placed, section, Layout.CONSTANTS, size, alignment);
            case DATA -> put(placed, section, Layout.DATA, size, alignment);
            case ZEROS -> put(placed, section, size < farFrom ? Layout.ZEROS : FAR, size, alignment);
            case LARGE_ZEROS -> put(placed, section, FAR, size, alignment);
            case TLS_DATA -> put(placed, section, THREAD_LOCAL, size, alignment);
            case INIT_FRAGMENT, FINI_FRAGMENT -> {
                // The prologue goes just before it, wherever its alignment puts it.
                layout.place(Layout.CODE, Stubs.PROLOGUE_SIZE, 1);
                put(placed, section, Layout.CODE, size + Stubs.EPILOGUE_SIZE, alignment);
            }
            case PREINIT_ARRAY, INIT_ARRAY, FINI_ARRAY, ENUMERATED -> gather(placed, section);
            case TLS_ZEROS, NONE -> {}
        }
    }

    private void put(PlacedObject placed, int section, int stream, long size, long alignment) {
        placed.streams[section] = (byte) stream;
        placed.offsets[section] = reserve(placed, stream, size, alignment);
    }

    private long reserve(PlacedObject placed, int stream, long size, long alignment) {
        if (stream < Layout.STREAMS) {
            return layout.place(stream, size, alignment);
        }
        long offset = Layout.roundUp(stream == FAR ? placed.farSize : tlsSize, alignment);
        // Never empty, so that what is in it has an address.
        long end = Math.min(offset + Math.max(size, 1), CEILING);
        if (stream == FAR) {
            placed.farSize = end;
            placed.farAlignment = Math.max(placed.farAlignment, alignment);
        } else {
            tlsSize = end;
            tlsAlignment = Math.max(tlsAlignment, alignment);
        }
        return offset;
    }

    private void gather(PlacedObject placed, int section) {
        Sections.Gathering how = placed.sections.gathering(section);
        GatheredSection output = gathered.get(how.output());
        if (output == null) {
            output = new GatheredSection();
            gathered.put(how.output(), output);
        }
        output.pieces.add(new GatheredSection.Piece(placed, section, how));
    }

    /** Returns how many functions the gathered code may have. */
    private int placeGathered() {
        int functions = 0;
        for (GatheredSection output : gathered.values()) {
            output.place(layout);
            PlacedObject last = null;
            for (GatheredSection.Piece piece : output.pieces) {
                functions += output.stream == Layout.CODE && piece.owner() != last
                        ? piece.owner().object.frames()
                        : 0;
                last = piece.owner();
            }
        }
        return functions;
    }

    private void placeZeroThreadLocals(PlacedObject placed) {
        for (int section = 1; section < placed.streams.length; section++) {
            if (placed.isLive(section) && placed.sections.role(section) == SectionRole.TLS_ZEROS) {
                put(placed, section, THREAD_LOCAL, placed.sections.size(section), placed.sections.alignment(section));
            }
        }
        placeCommons(placed, true);
    }

    private void placeCommons(PlacedObject placed, boolean threadLocal) {
        for (int symbol = 0; placed.object.hasCommons() && symbol < placed.symbols.count(); symbol++) {
            int section = placed.symbols.section(symbol);
            boolean common = section == Symbols.COMMON || section == Symbols.LARGE_COMMON;
            int entry = placed.entryOf(symbol);
            if (common
                    && entry >= 0
                    && !placed.isBorrowed(symbol)
                    && placed.unit.wins(entry)
                    && (placed.symbols.kind(symbol) == SymbolList.THREAD_LOCAL) == threadLocal) {
                long size = placed.unit.sizeOf(entry);
                long alignment = 1L << ((placed.unit.flagsOf(entry) >>> SymbolList.ALIGNMENT_SHIFT) & 63);
                boolean far = section == Symbols.LARGE_COMMON || size >= farFrom;
                int stream = threadLocal ? THREAD_LOCAL : far ? FAR : Layout.ZEROS;
                placed.commons.put(symbol, new PlacedObject.Spot(stream, reserve(placed, stream, size, alignment)));
            }
        }
    }
}
