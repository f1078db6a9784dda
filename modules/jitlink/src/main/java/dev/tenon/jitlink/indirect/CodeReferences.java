package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Sorts a version's references to its own code. A call stays within the version, unless it is to switch. A pointer to a global function is that
 * of its stub; one to any other code outlives every call that a scan could see.
 */
final class CodeReferences {
    /** By entry: the global functions to which it makes a pointer. */
    final BitSet pointedTo = new BitSet();

    /** By entry: those that it calls through their stubs. */
    final BitSet called = new BitSet();

    boolean exposesCode;

    private final PlacedObject placed;
    private final boolean switchesOwnCalls;
    private final Map<Integer, Integer> bodies = new HashMap<>();
    private final Set<Long> functionStarts = new HashSet<>();

    CodeReferences(PlacedObject placed, boolean switchesOwnCalls) {
        this.switchesOwnCalls = switchesOwnCalls;
        this.placed = placed;
        for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
            if (isInCode(symbol) && !placed.symbols.isSection(symbol)) {
                functionStarts.add(place(placed.symbols.section(symbol), placed.symbols.value(symbol)));
            }
        }
        for (int section = 1; section < placed.streams.length; section++) {
            if (placed.isLive(section)
                    && placed.sections.hasContents(section)
                    && !placed.sections.isUnwindData(section)) {
                sort(section);
            }
        }
    }

    private static long place(int section, long offset) {
        return (long) section << 32 ^ offset;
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
            boolean stub = entry >= 0 && placed.unit.isBehindFront(entry) && !placed.symbols.isIndirect(symbol);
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
            } else {
                exposesCode |= inCode || entry >= 0 || !isJumpTableRow(relocation);
            }
        }
        if (changed) {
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

    private boolean isBranch(int section, Relocation relocation) {
        int start = placed.sections.offset(section);
        return placed.object.relocationTypes().mayBranch(relocation.type())
                && placed.object
                        .machine()
                        .isBranch(placed.sections.file(section), start, start + (int) relocation.offset());
    }

    /** A row leads into the middle of a function, or is a distance; either is used only from within that function. */
    private boolean isJumpTableRow(Relocation relocation) {
        long target = placed.symbols.value(relocation.symbol()) + relocation.addend();
        return !functionStarts.contains(place(placed.symbols.section(relocation.symbol()), target))
                && !functionStarts.isEmpty();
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
