package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Sorts a version's references to its own code. A call stays within the version, unless it is to switch. A pointer to a
 * global function is that of its stub; one to any other code outlives every call that a scan could see.
 */
final class CodeReferences {
    /** By entry: the global functions to which it makes a pointer. */
    final BitSet pointedTo = new BitSet();

    /** By entry: those that it calls through their stubs. */
    final BitSet called = new BitSet();

    boolean exposesCode;

    private final ObjectIndex index;
    private final PlacedObject placed;
    private final boolean switchesOwnCalls;
    private final Map<Integer, Integer> bodies = new HashMap<>();

    CodeReferences(ObjectIndex index, boolean switchesOwnCalls) {
        this.switchesOwnCalls = switchesOwnCalls;
        this.index = index;
        this.placed = index.placed;
        for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
            int entry = placed.entryOf(symbol);
            // A label that is not marked as a function gets no stub, and anyone can ask for its address.
            exposesCode |= entry >= 0 && isInCode(symbol) && placed.unit.wins(entry) && !placed.unit.hasStub(entry);
        }
        for (int section = 1; section < placed.segments.length; section++) {
            if (placed.isLive(section)
                    && placed.sections.hasContents(section)
                    && !placed.sections.isUnwindData(section)) {
                sort(section);
            }
        }
    }

    private boolean isInCode(int symbol) {
        int section = placed.symbols.section(symbol);
        return section > 0 && placed.isLive(section) && placed.sections.role(section) == SectionRole.CODE;
    }

    private void sort(int section) {
        Sections sections = placed.sections;
        boolean inCode = sections.role(section) == SectionRole.CODE;
        List<Relocation> relocations = new ArrayList<>(sections.relocations(section));
        BitSet relocated = new BitSet();
        Map<Long, Relocation> diverted = new HashMap<>(0);
        boolean changed = false;
        for (int i = 0; i < relocations.size(); i++) {
            Relocation relocation = relocations.get(i);
            int symbol = relocation.symbol();
            if (relocation.offset() < 0 || relocation.offset() >= sections.size(section) || !placed.hasSymbol(symbol)) {
                continue; // Relocating reports it.
            }
            relocated.set((int) relocation.offset());
            int entry = placed.entryOf(symbol);
            if (!isInCode(symbol) || (entry >= 0 && !placed.unit.wins(entry))) {
                continue;
            }
            boolean stub = entry >= 0 && placed.unit.hasStub(entry) && !placed.symbols.isIndirect(symbol);
            if (inCode && isBranch(section, relocation)) {
                if (stub && switchesOwnCalls) {
                    called.set(entry);
                } else if (stub) {
                    relocations.set(
                            i,
                            new Relocation(
                                    relocation.offset(), relocation.type(), bodyOf(symbol), relocation.addend()));
                    changed = true;
                }
            } else if (stub) {
                pointedTo.set(entry);
                if (inCode && !switchesOwnCalls) {
                    findCallsThrough(section, relocation, diverted);
                }
            } else {
                exposesCode |= inCode || entry >= 0 || !isJumpTableRow(section, relocation);
            }
        }
        if (relocations.addAll(diverted.values()) || changed) {
            placed.overlay().sections.setRelocations(section, relocations);
        }
        exposesCode |= inCode
                && placed.object
                        .machine()
                        .takesOwnAddress(
                                sections.file(section),
                                sections.offset(section),
                                (int) sections.size(section),
                                relocated);
    }

    /**
     * Some machines cannot call through the GOT, and load the pointer first. It stays the stub's, for any other use.
     */
    private void findCallsThrough(int section, Relocation load, Map<Long, Relocation> calls) {
        int type = placed.object.relocationTypes().divertedCall();
        int caller = type == Relocation.Types.UNSUPPORTED ? ObjectIndex.NONE : index.symbolAt(section, load.offset());
        if (caller == ObjectIndex.NONE) {
            return;
        }
        int start = placed.sections.offset(section);
        long end = Math.clamp(placed.symbols.value(caller) + index.sizeOf(caller), 0, placed.sections.size(section));
        ByteBuffer code = placed.sections.file(section);
        for (int call : placed.object.machine().callsAfterLoad(code, start + (int) load.offset(), start + (int) end)) {
            long offset = (long) call - start;
            calls.put(offset, new Relocation(offset, type, bodyOf(load.symbol()), 0, load.symbol()));
        }
    }

    private boolean isBranch(int section, Relocation relocation) {
        int start = placed.sections.offset(section);
        return placed.object.relocationTypes().mayBranch(relocation.type())
                && placed.object
                        .machine()
                        .isBranch(placed.sections.file(section), start, start + (int) relocation.offset());
    }

    /**
     * A switch's table has no name, and its rows are distances or lead into the middle of a function. It is used only
     * from within that function. The labels in a table that the source names can be copied anywhere.
     */
    private boolean isJumpTableRow(int section, Relocation row) {
        int table = index.symbolAt(section, row.offset());
        if (placed.sections.role(section) != SectionRole.CONSTANTS
                || (table != ObjectIndex.NONE && placed.symbols.size(table) > 0)) {
            return false;
        } else if (placed.object.relocationTypes().mayBranch(row.type())) {
            return true;
        }
        long target = placed.symbols.value(row.symbol()) + row.addend();
        int function = index.symbolAt(placed.symbols.section(row.symbol()), target);
        return function != ObjectIndex.NONE
                && placed.symbols.size(function) > 0
                && placed.symbols.value(function) != target;
    }

    private int bodyOf(int symbol) {
        Integer body = bodies.get(symbol);
        if (body == null) {
            body = placed.overlay()
                    .symbols
                    .add(placed.nameOf(symbol), placed.symbols.section(symbol), placed.symbols.value(symbol));
            bodies.put(symbol, body);
        }
        return body;
    }
}
