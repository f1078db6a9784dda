package dev.tenon.platform.elf.link;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.FrameRecords;
import dev.tenon.platform.elf.read.SectionRole;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Leaves out the sections that nothing reaches, as {@code --gc-sections} does. */
final class LiveSections {
    private final Map<BatchUnit, Marks> byUnit = new HashMap<>();
    private final List<Marks> all = new ArrayList<>();
    private final List<Reached> work = new ArrayList<>();

    private static final class Marks {
        final PlacedObject placed;
        final BitSet reached = new BitSet();
        /** For a section: the symbols that its unwind data needs, and the sections that describe it. */
        final Map<Integer, List<Integer>> symbolsWith = new HashMap<>();

        final Map<Integer, List<Integer>> sectionsWith = new HashMap<>();

        Marks(PlacedObject placed) {
            this.placed = placed;
        }
    }

    private record Reached(Marks marks, int section) {}

    LiveSections(List<PlacedObject> objects) {
        for (PlacedObject placed : objects) {
            all.add(new Marks(placed));
            byUnit.put(placed.unit, all.getLast());
        }
    }

    void keepOnlyReachedFrom(List<Batch.Definition> roots) {
        for (Marks marks : all) {
            for (int section = 1; section < marks.placed.streams.length; section++) {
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
            for (int section = 1; section < marks.placed.streams.length; section++) {
                if (!marks.reached.get(section)) {
                    marks.placed.streams[section] = PlacedObject.NOWHERE;
                }
            }
        }
    }

    private void classify(Marks marks, int section) {
        PlacedObject placed = marks.placed;
        SectionRole role = placed.object.role(section);
        if (role == SectionRole.EH_FRAME) {
            marks.reached.set(section);
            readFrames(marks, section);
        } else if (placed.described(section) > 0) {
            marks.sectionsWith
                    .computeIfAbsent(placed.described(section), _ -> new ArrayList<>())
                    .add(section);
        } else if (role.runsAtStartOrExit() || (placed.sections.flags(section) & Elf.SHF_GNU_RETAIN) != 0) {
            reach(marks, section);
        }
    }

    /** An FDE does not keep its function; the function keeps what the FDE refers to. A CIE's references always count. */
    private void readFrames(Marks marks, int section) {
        PlacedObject placed = marks.placed;
        TreeMap<Long, List<Integer>> descriptions = new TreeMap<>();
        List<Integer> ofCommonRecords = new ArrayList<>();
        for (FrameRecords records = new FrameRecords(placed.sections, section); records.advance(); ) {
            descriptions.put((long) records.offset(), records.isDescription() ? new ArrayList<>() : ofCommonRecords);
        }
        ByteBuffer table = placed.object.relocations(section);
        for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
            Map.Entry<Long, List<Integer>> record = descriptions.floorEntry(table.getLong(row));
            int symbol = table.getInt(row + 12);
            if (record != null && symbol > 0 && symbol < placed.symbols.count()) {
                boolean ofFunction = table.getLong(row) == record.getKey() + FrameRecords.FUNCTION_FIELD;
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
        ByteBuffer table = marks.placed.object.relocations(reached.section());
        for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
            reachSymbol(marks, table.getInt(row + 12));
        }
        for (int symbol : marks.symbolsWith.getOrDefault(reached.section(), List.of())) {
            reachSymbol(marks, symbol);
        }
        for (int section : marks.sectionsWith.getOrDefault(reached.section(), List.of())) {
            reach(marks, section);
        }
    }

    private void reachSymbol(Marks marks, int symbol) {
        PlacedObject placed = marks.placed;
        if (symbol <= 0 || symbol >= placed.symbols.count()) {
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
        int symbol = marks.placed.object.declarations().symbolOf(definition.entry());
        if (symbol >= 0) {
            reach(marks, marks.placed.symbols.section(symbol));
        } else {
            String bound = definition.unit().nameOf(definition.entry());
            reachEnumerated(bound.substring(bound.indexOf('_', 2) + 1));
        }
    }

    /** A reference to {@code __start_name} or {@code __stop_name} keeps every section of that name. */
    private void reachEnumerated(String name) {
        for (Marks marks : all) {
            for (int section = 1; marks.placed.object.isEager() && section < marks.placed.streams.length; section++) {
                if (marks.placed.object.role(section) == SectionRole.ENUMERATED
                        && marks.placed.sections.name(section).equals(name)) {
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
