package dev.tenon.jitlink.relocate;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.MergedConstants;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.Symbols;
import java.util.List;
import java.util.Map;

/** The S of each symbol of the object that is being relocated, so that a relocation needs one array load for it. */
public final class SymbolValues {
    /** The value of a mergeable section's own symbol, with which it is the addend that picks the constant. */
    private static final long BY_ADDEND = BatchUnit.PER_UNIT;

    private static final int STUBS = 1024;

    private final PartLink link;
    private final FormatRules rules;
    private final LinkErrors errors;
    private long[] values = new long[0];
    /** Pairs of a name's number plus one and its stub, placed by that number. Asking the format takes a lock. */
    private long[] stubs = {};

    private long[] sectionAddresses = new long[0];
    private boolean usedPlaceholders;

    SymbolValues(PartLink link, FormatRules rules, LinkErrors errors) {
        this.link = link;
        this.rules = rules;
        this.errors = errors;
    }

    /** By symbol. One that is not {@link BatchUnit#isAddress} must go through {@link #resolve}. */
    public long[] array() {
        return values;
    }

    /**
     * For the main loop, and a symbol whose value is no address: the S that any thread can tell for this relocation, or
     * else that value.
     */
    public long atHand(PlacedObject placed, int symbol, long addend, boolean isCall) {
        if (values[symbol] == BY_ADDEND && isMergeable(placed, symbol)) {
            return mergedValue(placed, symbol, addend);
        }
        return isCall && values[symbol] == BatchUnit.NOT_AT_HAND && placed.isGlobal(symbol)
                ? stubOf(placed.unit, placed.entryOf(symbol))
                : values[symbol];
    }

    /** The S that, with this addend, leads to the first copy of the constant. */
    private long mergedValue(PlacedObject placed, int symbol, long addend) {
        return link.mergedConstants().addressOf(placed, placed.symbols.section(symbol), addend) - addend;
    }

    private long stubOf(BatchUnit unit, int entry) {
        stubs = stubs.length == 0 ? new long[2 * STUBS] : stubs;
        int name = unit.numberOfName(entry);
        int at = 2 * (name % STUBS);
        if (stubs[at] != name + 1L) {
            stubs[at + 1] = rules.stubFor(link, unit, entry);
            stubs[at] = name + 1L;
        }
        return stubs[at + 1];
    }

    void load(PlacedObject placed) {
        Symbols symbols = placed.symbols;
        int count = symbols.count();
        if (values.length < count) {
            values = new long[Math.max(count, 2 * values.length)];
        }
        loadSections(placed);
        boolean threadLocals = placed.object.usesThreadLocals();
        for (int symbol = 0; symbol < count; symbol++) {
            int entry = symbols.entryOf(symbol);
            if (entry < 0) {
                int section = symbols.section(symbol);
                long base =
                        section > 0 ? sectionAddresses[section] : section < Symbols.ABSOLUTE ? BatchUnit.LEFT_OUT : 0;
                values[symbol] = BatchUnit.isAddress(base)
                        ? base + symbols.value(symbol)
                        : base == BY_ADDEND && !symbols.isSection(symbol)
                                ? link.mergedConstants().addressOf(placed, section, symbols.value(symbol))
                                : base;
            } else if (threadLocals && symbols.kind(symbol) == SymbolList.THREAD_LOCAL) {
                values[symbol] = BatchUnit.THREAD_LOCAL;
            } else {
                long address = placed.unit.addressAtHand(entry);
                values[symbol] = LoadTimeValue.is(address) ? BatchUnit.NOT_AT_HAND : address;
            }
        }
        if (!placed.redirections().isEmpty()) {
            for (Map.Entry<Integer, Long> redirection : placed.redirections().entrySet()) {
                values[redirection.getKey()] = redirection.getValue();
            }
        }
    }

    /** Takes over what was loaded for an object, here or by another thread, and adds what these relocations lack. */
    void complete(PlacedObject placed, long[] loaded, List<Site> deferred) {
        values = loaded;
        for (int i = 0; i < deferred.size(); i++) {
            Relocation relocation = deferred.get(i).relocation();
            complete(placed, relocation.symbol());
            complete(placed, relocation.subtrahend());
        }
    }

    private void complete(PlacedObject placed, int symbol) {
        if (placed.hasSymbol(symbol) && values[symbol] == BatchUnit.NOT_AT_HAND && placed.isGlobal(symbol)) {
            long address = placed.unit.addressOf(placed.entryOf(symbol));
            usedPlaceholders |= LibraryImage.isPlaceholder(address);
            values[symbol] = LoadTimeValue.is(address) ? BatchUnit.NOT_AT_HAND : address;
        }
    }

    private void loadSections(PlacedObject placed) {
        if (sectionAddresses.length < placed.segments.length) {
            sectionAddresses = new long[Math.max(placed.segments.length, 2 * sectionAddresses.length)];
        }
        boolean merges = link.context.policy().mergesConstants();
        for (int section = 1; section < placed.segments.length; section++) {
            int segment = placed.segments[section];
            if (segment == PlacedObject.NOWHERE || segment == PlacedObject.THREAD_LOCAL) {
                sectionAddresses[section] =
                        segment == PlacedObject.NOWHERE ? BatchUnit.LEFT_OUT : BatchUnit.THREAD_LOCAL;
            } else if (merges && segment == Layout.CONSTANTS && MergedConstants.isMergeable(placed, section)) {
                sectionAddresses[section] = BY_ADDEND;
            } else {
                sectionAddresses[section] = placed.address(section);
            }
        }
    }

    /**
     * The slow path for a symbol: its address, or else a value that is none, with the reason reported if it is an
     * error.
     */
    public long resolve(Site site) {
        PlacedObject placed = site.placed();
        int section = site.section();
        int symbol = site.symbol();
        if (values[symbol] == BY_ADDEND && isMergeable(placed, symbol)) {
            return mergedValue(placed, symbol, site.addend());
        } else if (values[symbol] == BatchUnit.NOT_AT_HAND && placed.isGlobal(symbol)) {
            return rules.valueAt(link, site, placed.unit.addressOf(placed.entryOf(symbol)), errors);
        } else if (values[symbol] == BatchUnit.PER_UNIT && placed.isGlobal(symbol)) {
            values[symbol] = rules.perUnitValue(link, placed, placed.entryOf(symbol));
        }
        long value = values[symbol];
        if (BatchUnit.isAddress(value) || isTolerated(placed, section, symbol, value)) {
            return value;
        }
        Problem.Place place = placed.place(section, site.offset());
        String name = placed.nameOf(symbol);
        if (value == BatchUnit.UNDEFINED && placed.isGlobal(symbol)) {
            errors.undefined(placed.unit, placed.entryOf(symbol), place);
        } else if (value == BatchUnit.THREAD_LOCAL) {
            errors.add(
                    Problem.Kind.MALFORMED_INPUT,
                    place,
                    name,
                    "'" + name + "' is thread-local, but is not used as such");
        } else {
            errors.add(Problem.Kind.MALFORMED_INPUT, place, name, "'" + name + "' is in a section that is not linked");
        }
        return value;
    }

    /** An input can give any symbol the value that marks such a section. */
    private static boolean isMergeable(PlacedObject placed, int symbol) {
        int section = placed.isGlobal(symbol) ? 0 : placed.symbols.section(symbol);
        return section > 0 && MergedConstants.isMergeable(placed, section);
    }

    /** Unwind data describes every function of its object, also those that were left out. */
    private static boolean isTolerated(PlacedObject placed, int section, int symbol, long value) {
        boolean leftOut = value == BatchUnit.LEFT_OUT
                || (value == BatchUnit.UNDEFINED && placed.symbols.section(symbol) != Symbols.UNDEFINED);
        return leftOut && placed.sections.isUnwindData(section);
    }

    boolean usedPlaceholders() {
        return usedPlaceholders;
    }
}
