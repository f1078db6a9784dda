package dev.tenon.jitlink.layout;

import static dev.tenon.jitlink.layout.PlacedObject.FAR;
import static dev.tenon.jitlink.layout.PlacedObject.THREAD_LOCAL;

import dev.tenon.core.link.SymbolList;
import dev.tenon.host.Alignment;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.object.Symbols;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gives every live section of a part its stream and its offset. */
public final class SectionPlacer {

    /** With more zero-fill than this, a slab would not find room, so the large pieces lie apart. */
    private static final long MAX_NEAR_ZEROS = 1L << 30;

    private static final long LARGE_PIECE = 1 << 20;
    /** A room's bytes for each relocation of its section: the size of a stub that reaches any address. */
    private static final long ROOM_PER_RELOCATION = 16;

    private static final long CEILING = 1L << 50;

    final Layout layout;
    public final Map<String, GatheredSection> gathered = new LinkedHashMap<>(0);

    /** The thread-locals: how many bytes have initial values, how many there are, and their alignment. */
    long tlsInitialized;

    long tlsSize;
    long tlsAlignment = 1;

    private final Machine machine;
    private final long farFrom;
    private final boolean needsRooms;

    SectionPlacer(List<PlacedObject> objects, Machine machine) {
        this.machine = machine;
        needsRooms = outgrowsCalls(objects, machine.callReach());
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

    /** Whether stubs after all of the code might be out of some call's reach. No part is as large as 2 GiB. */
    private static boolean outgrowsCalls(List<PlacedObject> objects, long reach) {
        long size = 0;
        for (int i = 0; reach <= Integer.MAX_VALUE && i < objects.size(); i++) {
            Sections sections = objects.get(i).sections;
            for (int section = 1; section < sections.count(); section++) {
                if (sections.role(section) == SectionRole.CODE) {
                    size = Math.min(size + sections.size(section) + sections.alignment(section), CEILING);
                }
            }
        }
        return size > reach * 3 / 4;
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
            case CODE -> putCode(placed, section, size, alignment);
            case CONSTANTS, EH_FRAME -> put(placed, section, Layout.CONSTANTS, size, alignment);
            case DATA -> put(placed, section, Layout.DATA, size, alignment);
            case ZEROS -> put(placed, section, size < farFrom ? Layout.ZEROS : FAR, size, alignment);
            case LARGE_ZEROS -> put(placed, section, FAR, size, alignment);
            case TLS_DATA -> put(placed, section, THREAD_LOCAL, size, alignment);
            case INIT_FRAGMENT, FINI_FRAGMENT -> {
                // The prologue goes just before it, wherever its alignment puts it.
                layout.place(Layout.CODE, machine.prologueSize(), 1);
                put(placed, section, Layout.CODE, size + machine.epilogueSize(), alignment);
            }
            case PREINIT_ARRAY, INIT_ARRAY, FINI_ARRAY, ENUMERATED -> gather(placed, section);
            case TLS_ZEROS, NONE -> {}
        }
    }

    /** With a room on each side, the two that are nearest to a call are its own unit's, and go only with it. */
    private void putCode(PlacedObject placed, int section, long size, long alignment) {
        long room = needsRooms
                ? ROOM_PER_RELOCATION * placed.sections.relocations(section).size()
                : 0;
        layout.placeRoom(room);
        put(placed, section, Layout.CODE, size, alignment);
        layout.placeRoom(room);
    }

    private void put(PlacedObject placed, int section, int stream, long size, long alignment) {
        placed.streams[section] = (byte) stream;
        placed.offsets[section] = reserve(placed, stream, size, alignment);
    }

    private long reserve(PlacedObject placed, int stream, long size, long alignment) {
        if (stream < Layout.STREAMS) {
            return layout.place(stream, size, alignment);
        }
        long offset = Alignment.roundUp(stream == FAR ? placed.farSize : tlsSize, alignment);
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
