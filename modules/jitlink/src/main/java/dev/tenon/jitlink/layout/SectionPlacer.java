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

/** Gives every live section of a part its segment and its offset. */
public final class SectionPlacer {

    /** With more zero-fill than this, a slab would not find room, so the large pieces lie apart. */
    private static final long MAX_NEAR_ZEROS = 1L << 30;

    private static final long LARGE_PIECE = 1 << 20;
    /** The size of a thunk space, for each relocation of its section: the size of a stub that reaches any address. */
    private static final long THUNK_BYTES_PER_RELOCATION = 16;

    private static final long CEILING = 1L << 50;

    final Layout layout;
    public final Map<String, OutputSection> outputSections = new LinkedHashMap<>(0);

    /** The thread-locals: how many bytes have initial values, how many there are, and their alignment. */
    long tlsInitialized;

    public long tlsSize;
    public long tlsAlignment = 1;

    /** Where among the constants the frame descriptions begin, if they are gathered. They end the segment. */
    public long framesStart;

    private final Machine machine;
    private final long farFrom;
    private final boolean needsThunkSpaces;
    private final boolean gathersFrames;

    SectionPlacer(List<PlacedObject> objects, Machine machine, boolean gathersFrames) {
        this.machine = machine;
        this.gathersFrames = gathersFrames;
        needsThunkSpaces = outgrowsCalls(objects, machine.callReach());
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
        int functions = placeOutputSections();
        if (gathersFrames) {
            placeFrames(objects);
        }
        layout.endSlice(functions);
    }

    /** Padding would pass for the zero that ends the table. A record's length is a multiple of four. */
    private void placeFrames(List<PlacedObject> objects) {
        framesStart = layout.place(Layout.CONSTANTS, 0, Long.BYTES);
        for (PlacedObject placed : objects) {
            for (int section = 1; section < placed.segments.length; section++) {
                if (placed.sections.role(section) == SectionRole.EH_FRAME && placed.isLive(section)) {
                    put(placed, section, Layout.CONSTANTS, placed.sections.size(section), Integer.BYTES);
                }
            }
        }
        layout.place(Layout.CONSTANTS, Integer.BYTES, Integer.BYTES);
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
        for (int section = 1; section < placed.segments.length; section++) {
            if (placed.isLive(section)) {
                place(placed, section, placed.sections.size(section), placed.sections.alignment(section));
            }
        }
        placeCommons(placed, false);
        // At least a granule of code, so that the unit has an address of its own.
        placed.slice = layout.endSlice(Math.max(1, placed.object.frames()));
    }

    private void place(PlacedObject placed, int section, long size, long alignment) {
        SectionRole role = placed.sections.role(section);
        switch (role) {
            case CODE -> putCode(placed, section, size, alignment);
            case CONSTANTS -> put(placed, section, Layout.CONSTANTS, size, alignment);
            case EH_FRAME -> {
                if (!gathersFrames) {
                    put(placed, section, Layout.CONSTANTS, size, alignment);
                }
            }
            case DATA -> put(placed, section, Layout.DATA, size, alignment);
            case ZEROS -> put(placed, section, size < farFrom ? Layout.ZEROS : FAR, size, alignment);
            case LARGE_ZEROS -> put(placed, section, FAR, size, alignment);
            case TLS_DATA -> put(placed, section, THREAD_LOCAL, size, alignment);
            case INIT_FRAGMENT, FINI_FRAGMENT -> {
                // The prologue goes just before it, wherever its alignment puts it.
                layout.place(Layout.CODE, machine.prologueSize(), 1);
                put(placed, section, Layout.CODE, size + machine.epilogueSize(), alignment);
            }
            case PREINIT_ARRAY, INIT_ARRAY, FINI_ARRAY, ENUMERATED -> addToOutputSection(placed, section);
            case TLS_ZEROS, NONE -> {}
        }
    }

    /**
     * With a thunk space on each side, the two nearest to any call belong to its own unit, and are freed only with it.
     */
    private void putCode(PlacedObject placed, int section, long size, long alignment) {
        long thunkSpace = needsThunkSpaces
                ? THUNK_BYTES_PER_RELOCATION
                        * placed.sections.relocations(section).size()
                : 0;
        layout.placeThunkSpace(thunkSpace);
        put(placed, section, Layout.CODE, size, alignment);
        layout.placeThunkSpace(thunkSpace);
    }

    private void put(PlacedObject placed, int section, int segment, long size, long alignment) {
        placed.segments[section] = (byte) segment;
        placed.offsets[section] = reserve(placed, segment, size, alignment);
    }

    private long reserve(PlacedObject placed, int segment, long size, long alignment) {
        if (segment < Layout.SEGMENTS) {
            return layout.place(segment, size, alignment);
        }
        long offset = Alignment.roundUp(segment == FAR ? placed.farSize : tlsSize, alignment);
        // Never empty, so that what is in it has an address.
        long end = Math.min(offset + Math.max(size, 1), CEILING);
        if (segment == FAR) {
            placed.farSize = end;
            placed.farAlignment = Math.max(placed.farAlignment, alignment);
        } else {
            tlsSize = end;
            tlsAlignment = Math.max(tlsAlignment, alignment);
        }
        return offset;
    }

    private void addToOutputSection(PlacedObject placed, int section) {
        Sections.Placement placement = placed.sections.placement(section);
        OutputSection output = outputSections.get(placement.output());
        if (output == null) {
            output = new OutputSection();
            outputSections.put(placement.output(), output);
        }
        output.inputs.add(new OutputSection.InputSection(placed, section, placement));
    }

    /** Returns how many functions the output sections may hold. */
    private int placeOutputSections() {
        int functions = 0;
        for (OutputSection output : outputSections.values()) {
            output.place(layout);
            PlacedObject last = null;
            for (OutputSection.InputSection input : output.inputs) {
                functions += output.segment == Layout.CODE && input.owner() != last
                        ? input.owner().object.frames()
                        : 0;
                last = input.owner();
            }
        }
        return functions;
    }

    private void placeZeroThreadLocals(PlacedObject placed) {
        for (int section = 1; section < placed.segments.length; section++) {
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
                int segment = threadLocal ? THREAD_LOCAL : far ? FAR : Layout.ZEROS;
                placed.commons.put(symbol, new PlacedObject.Spot(segment, reserve(placed, segment, size, alignment)));
            }
        }
    }
}
