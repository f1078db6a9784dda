package dev.tenon.jitlink.layout;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.FrameRecords;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Leaves out the sections that nothing reaches, as {@code --gc-sections} does. */
public final class LiveSections {
    private final Map<BatchUnit, Marks> byUnit = new HashMap<>();
    private final List<Marks> all = new ArrayList<>();
    private final List<Reached> work = new ArrayList<>();

    private static final class Marks {
        final PlacedObject placed;
        final BitSet reached = new BitSet();
        /** For a section: the symbols that its unwind data needs, and the sections that describe it. */
        final Map<Integer, List<Integer>> symbolsWith = new HashMap<>();

        final Map<Integer, List<Reached>> sectionsWith = new HashMap<>();

        Marks(PlacedObject placed) {
            this.placed = placed;
        }
    }

    private record Reached(Marks marks, int section) {}

    public LiveSections(List<PlacedObject> objects) {
        for (PlacedObject placed : objects) {
            all.add(new Marks(placed));
            byUnit.put(placed.unit, all.getLast());
        }
    }

    public void keepOnlyReachedFrom(List<Batch.Definition> roots) {
        for (Marks marks : all) {
            for (int section = 1; section < marks.placed.segments.length; section++) {
                if (marks.placed.isLive(section)) {
                    classify(marks, section);
                }
            }
        }
        for (Batch.Definition root : roots) {
            reach(root);
        }
        while (!work.isEmpty()) {
            follow(work.removeLast());
        }
        for (Marks marks : all) {
            for (int section = 1; section < marks.placed.segments.length; section++) {
                if (!marks.reached.get(section)) {
                    marks.placed.segments[section] = PlacedObject.NOWHERE;
                }
            }
        }
    }

    private void classify(Marks marks, int section) {
        PlacedObject placed = marks.placed;
        SectionRole role = placed.sections.role(section);
        if (role == SectionRole.EH_FRAME) {
            marks.reached.set(section);
            readFrames(marks, section);
        } else if (placed.sections.described(section) > 0) {
            keepWith(marks, placed.sections.described(section), new Reached(marks, section));
        } else if (role.runsAtStartOrExit() || placed.sections.isRetained(section)) {
            reach(marks, section);
        } else if (placed.sections.keeperOf(section) == Sections.Keeper.TARGETS) {
            for (Relocation relocation : placed.sections.relocations(section)) {
                keepWithSymbol(marks, relocation.symbol(), new Reached(marks, section));
            }
        }
    }

    private static void keepWith(Marks marks, int section, Reached follower) {
        marks.sectionsWith.computeIfAbsent(section, _ -> new ArrayList<>()).add(follower);
    }

    /** A target that is in no section, such as an import or a common symbol, is never left out. */
    private void keepWithSymbol(Marks marks, int symbol, Reached follower) {
        Marks owner = marks.placed.hasSymbol(symbol) ? marks : null;
        int defining = symbol;
        if (owner != null && marks.placed.isGlobal(symbol)) {
            Batch.Definition target = marks.placed.unit.targetOf(marks.placed.entryOf(symbol));
            owner = target == null ? null : byUnit.get(target.unit());
            defining = target == null || owner == null ? -1 : owner.placed.symbols.symbolOf(target.entry());
        }
        if (owner != null && defining >= 0 && owner.placed.symbols.section(defining) > 0) {
            keepWith(owner, owner.placed.symbols.section(defining), follower);
        } else {
            reach(follower.marks(), follower.section());
        }
    }

    /**
     * An FDE does not keep its function; the function keeps what the FDE refers to. A CIE's references always count.
     */
    private void readFrames(Marks marks, int section) {
        PlacedObject placed = marks.placed;
        TreeMap<Long, List<Integer>> descriptions = new TreeMap<>();
        List<Integer> ofCommonRecords = new ArrayList<>();
        for (FrameRecords records = new FrameRecords(placed.sections, section); records.advance(); ) {
            descriptions.put((long) records.offset(), records.isDescription() ? new ArrayList<>() : ofCommonRecords);
        }
        for (Relocation relocation : placed.sections.relocations(section)) {
            Map.Entry<Long, List<Integer>> record = descriptions.floorEntry(relocation.offset());
            int symbol = relocation.symbol();
            if (record != null && placed.hasSymbol(symbol)) {
                boolean ofFunction = relocation.offset() == record.getKey() + FrameRecords.FUNCTION_FIELD;
                record.getValue().add(ofFunction ? 0 : record.getValue().size(), symbol);
            }
        }
        for (int symbol : ofCommonRecords) {
            reachSymbol(marks, symbol);
        }
        ofCommonRecords.clear();
        for (List<Integer> symbols : descriptions.values()) {
            if (symbols.size() > 1) {
                marks.symbolsWith
                        .computeIfAbsent(placed.symbols.section(symbols.getFirst()), _ -> new ArrayList<>())
                        .addAll(symbols.subList(1, symbols.size()));
            }
        }
    }

    private void follow(Reached reached) {
        Marks marks = reached.marks();
        for (Relocation relocation : marks.placed.sections.relocations(reached.section())) {
            reachSymbol(marks, relocation.symbol());
            reachSymbol(marks, relocation.subtrahend());
        }
        for (int symbol : marks.symbolsWith.getOrDefault(reached.section(), List.of())) {
            reachSymbol(marks, symbol);
        }
        for (Reached follower : marks.sectionsWith.getOrDefault(reached.section(), List.of())) {
            reach(follower.marks(), follower.section());
        }
    }

    private void reachSymbol(Marks marks, int symbol) {
        PlacedObject placed = marks.placed;
        if (!placed.hasSymbol(symbol) || placed.redirections().containsKey(symbol)) {
            return;
        }
        if (!placed.isGlobal(symbol)) {
            reach(marks, placed.symbols.section(symbol));
            return;
        }
        Batch.Definition target = placed.unit.targetOf(placed.entryOf(symbol));
        if (target != null) {
            reach(target);
        }
    }

    private void reach(Batch.Definition definition) {
        Marks marks = byUnit.get(definition.unit());
        if (marks == null) {
            return;
        }
        int symbol = marks.placed.symbols.symbolOf(definition.entry());
        if (symbol >= 0) {
            reach(marks, marks.placed.symbols.section(symbol));
        } else if ((definition.unit().flagsOf(definition.entry()) & SymbolList.BINDING) == SymbolList.START_STOP) {
            reachEnumerated(marks.placed.object.boundOf(definition.entry()).output());
        }
    }

    /** A reference to one end of an output section, such as {@code __start_x}, may keep all its input sections. */
    private void reachEnumerated(String name) {
        for (Marks marks : all) {
            for (int section = 1; marks.placed.object.isEager() && section < marks.placed.segments.length; section++) {
                if (marks.placed.sections.role(section) == SectionRole.ENUMERATED
                        && marks.placed.sections.keeperOf(section) == Sections.Keeper.BOUNDS
                        && marks.placed.sections.placement(section).output().equals(name)) {
                    reach(marks, section);
                }
            }
        }
    }

    private void reach(Marks marks, int section) {
        if (section > 0 && marks.placed.isLive(section) && !marks.reached.get(section)) {
            marks.reached.set(section);
            work.add(new Reached(marks, section));
        }
    }
}
