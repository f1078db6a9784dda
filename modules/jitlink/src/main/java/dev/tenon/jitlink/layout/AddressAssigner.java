package dev.tenon.jitlink.layout;

import dev.tenon.core.LinkException;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SecondCore;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.CodeMemory.FarMemory;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.layout.StartStep.Action;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.Symbols;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each object its image, and each definition its address. */
final class AddressAssigner extends SecondCore.Loop {
    private final PartLink link;
    private final boolean[] assigned;

    AddressAssigner(PartLink link) {
        super(link.objects.size());
        this.link = link;
        assigned = new boolean[link.objects.size()];
    }

    void assign() {
        for (PlacedObject placed : link.objects) {
            placed.setImage(new ObjectImage(
                    link.linked,
                    placed.slice,
                    placed.unit.entries(),
                    placed.object.symbols().sizes()));
            if (placed.farSize > 0) {
                placed.image().far = allocateFar(placed);
            }
            if (placed.object.hasIndirectFunctions()) {
                makeIndirectStubs(placed);
            }
        }
        if (link.isLarge()) {
            runOnBothCores();
        }
        for (int i = 0; i < assigned.length; i++) {
            PlacedObject placed = link.objects.get(i);
            if (!assigned[i]) {
                assignDefinitions(placed);
            }
            if (link.trial) {
                placed.image().map = mapOf(placed);
            }
        }
    }

    @Override
    protected void work() {
        for (int i; (i = nextItem()) >= 0; assigned[i] = true) {
            assignDefinitions(link.objects.get(i));
        }
    }

    private FarMemory allocateFar(PlacedObject placed) {
        try {
            return link.context.target().memory().allocateFar(placed.farSize, placed.farAlignment);
        } catch (LinkException noRoom) {
            throw Oversize.blame(noRoom, link.objects);
        }
    }

    /** The stub is the function's address for everyone, so that pointers to it compare equal. */
    private void makeIndirectStubs(PlacedObject placed) {
        for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
            int section = placed.symbols.section(symbol);
            if (placed.symbols.isIndirect(symbol)
                    && !placed.redirections().containsKey(symbol)
                    && section > 0
                    && placed.isLive(section)
                    && (!placed.isGlobal(symbol) || placed.unit.wins(placed.entryOf(symbol)))) {
                long slot = link.synthetic.allocate(Pool.DATA, Long.BYTES).address();
                placed.redirect(symbol, link.plt.stubThrough(slot));
                long resolver = placed.address(section) + placed.symbols.value(symbol);
                link.linked.steps.add(new StartStep(Action.RESOLVE, placed.image(), resolver, slot, 0));
            }
        }
    }

    private void assignDefinitions(PlacedObject placed) {
        SymbolList list = placed.object.symbols();
        ObjectImage image = placed.image();
        for (int entry = 0; entry < list.count(); entry++) {
            int flags = list.flags(entry);
            if (!SymbolList.isDefinition(flags)) {
                image.addresses[entry] = BatchUnit.UNDEFINED;
                continue;
            } else if ((flags & SymbolList.BINDING) == SymbolList.START_STOP) {
                ObjectFile.Bound bound = placed.object.boundOf(entry);
                image.addresses[entry] = link.boundOf(bound.output(), bound.start());
            } else {
                assignDefinition(placed, entry, placed.symbols.symbolOf(entry));
            }
            placed.unit.announceAddress(entry, image.addresses[entry]);
        }
    }

    private void assignDefinition(PlacedObject placed, int entry, int symbol) {
        ObjectImage image = placed.image();
        int section = placed.symbols.section(symbol);
        long value = placed.symbols.value(symbol);
        int segment = PlacedObject.NOWHERE;
        PlacedObject.Spot spot = section > 0 ? null : placed.commons.get(symbol);
        if (section > 0) {
            segment = placed.segments[section];
            value += placed.offsets[section];
        } else if (spot != null) {
            segment = spot.segment();
            value = spot.offset();
        }
        if (placed.isBorrowed(symbol)) {
            image.addresses[entry] = placed.redirections().getOrDefault(symbol, BatchUnit.UNDEFINED);
            image.noteLent(entry, placed.lentThreadLocal(symbol));
        } else if (segment == PlacedObject.NOWHERE) {
            image.addresses[entry] = section == Symbols.ABSOLUTE ? unreserved(value) : BatchUnit.UNDEFINED;
        } else if (segment == PlacedObject.THREAD_LOCAL) {
            long[] offsets = image.tlsOffsets == null ? new long[image.addresses.length] : image.tlsOffsets;
            offsets[entry] = value;
            image.tlsOffsets = offsets;
            image.addresses[entry] = BatchUnit.THREAD_LOCAL;
        } else {
            Long stub =
                    placed.symbols.isIndirect(symbol) ? placed.redirections().get(symbol) : null;
            image.addresses[entry] = stub != null ? stub : unreserved(image.base(segment) + value);
        }
    }

    /** An input can give a symbol any value, also one of the few that stand for something else. */
    private static long unreserved(long value) {
        return BatchUnit.isAddress(value) ? value : BatchUnit.UNDEFINED;
    }

    private static List<LinkedUnit.Section> mapOf(PlacedObject placed) {
        Map<Integer, List<String>> names = new HashMap<>();
        for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
            if (placed.isGlobal(symbol)
                    && placed.symbols.section(symbol) > 0
                    && placed.unit.wins(placed.entryOf(symbol))) {
                names.computeIfAbsent(placed.symbols.section(symbol), _ -> new ArrayList<>())
                        .add(placed.nameOf(symbol));
            }
        }
        List<LinkedUnit.Section> map = new ArrayList<>();
        for (int section = 1; section < placed.segments.length; section++) {
            if (placed.isLive(section) && (placed.sections.size(section) > 0 || names.containsKey(section))) {
                map.add(new LinkedUnit.Section(
                        placed.sections.name(section),
                        placed.address(section),
                        placed.sections.size(section),
                        names.getOrDefault(section, List.of())));
            }
        }
        return map;
    }
}
