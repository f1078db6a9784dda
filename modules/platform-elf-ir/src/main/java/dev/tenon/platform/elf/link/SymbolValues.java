package dev.tenon.platform.elf.link;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.Layout;
import dev.tenon.jitlink.LinkErrors;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.SectionRole;
import dev.tenon.platform.elf.read.Symbols;
import java.util.Map;

/** The S of each symbol of the object that is being relocated, so that a relocation needs one array load for it. */
final class SymbolValues {
    /** The value of a mergeable section's symbol. No local symbol has this stand-in for any other reason. */
    private static final long BY_ADDEND = BatchUnit.PER_UNIT;

    private final PartLink link;
    private final LinkErrors errors;
    private long[] values = new long[0];
    private long[] sectionAddresses = new long[0];
    private boolean usedPlaceholders;

    SymbolValues(PartLink link, LinkErrors errors) {
        this.link = link;
        this.errors = errors;
    }

    /** By symbol. One that is not {@link BatchUnit#isAddress} must go through {@link #settle}. */
    long[] array() {
        return values;
    }

    void load(PlacedObject placed) {
        Symbols symbols = placed.symbols;
        if (values.length < symbols.count()) {
            values = new long[Math.max(symbols.count(), 2 * values.length)];
        }
        loadSections(placed);
        for (int symbol = 0; symbol < placed.object.firstGlobal(); symbol++) {
            int section = symbols.section(symbol);
            long base = section > 0 ? sectionAddresses[section] : section < Symbols.ABSOLUTE ? BatchUnit.LEFT_OUT : 0;
            values[symbol] = BatchUnit.isAddress(base) ? base + symbols.value(symbol) : base;
        }
        boolean threadLocals = placed.object.usesThreadLocals();
        for (int symbol = placed.object.firstGlobal(); symbol < symbols.count(); symbol++) {
            long value = threadLocals && symbols.type(symbol) == Elf.STT_TLS
                    ? BatchUnit.THREAD_LOCAL
                    : placed.unit.addressOf(placed.entryOf(symbol));
            usedPlaceholders |= SharedImage.isPlaceholder(value);
            values[symbol] = value;
        }
        if (link.context.ownsProcess()) {
            mergeConstants(placed);
        }
        if (!placed.indirectFunctions.isEmpty()) {
            for (Map.Entry<Integer, Long> stub : placed.indirectFunctions.entrySet()) {
                values[stub.getKey()] = stub.getValue();
            }
        }
    }

    /** With a section's own symbol it is the addend that picks the constant, so each relocation must be looked at. */
    private void mergeConstants(PlacedObject placed) {
        Symbols symbols = placed.symbols;
        for (int symbol = 1; symbol < placed.object.firstGlobal(); symbol++) {
            int section = symbols.section(symbol);
            if (section > 0
                    && placed.streams[section] == Layout.CONSTANTS
                    && EqualConstants.isMergeable(placed, section)) {
                values[symbol] = symbols.type(symbol) == Elf.STT_SECTION
                        ? BY_ADDEND
                        : link.equalConstants.addressOf(placed, section, symbols.value(symbol));
            }
        }
    }

    private void loadSections(PlacedObject placed) {
        if (sectionAddresses.length < placed.streams.length) {
            sectionAddresses = new long[2 * placed.streams.length];
        }
        for (int section = 1; section < placed.streams.length; section++) {
            int stream = placed.streams[section];
            if (stream == PlacedObject.NOWHERE || stream == PlacedObject.THREAD_LOCAL) {
                sectionAddresses[section] =
                        stream == PlacedObject.NOWHERE ? BatchUnit.LEFT_OUT : BatchUnit.THREAD_LOCAL;
            } else {
                sectionAddresses[section] = placed.address(section);
            }
        }
    }

    /** Returns the symbol's address after all, or else no address, having reported why if that is an error. */
    long settle(Site site) {
        PlacedObject placed = site.placed();
        int section = site.section();
        int symbol = site.symbol();
        if (values[symbol] == BY_ADDEND && !placed.isGlobal(symbol)) {
            return link.equalConstants.addressOf(placed, placed.symbols.section(symbol), site.addend()) - site.addend();
        } else if (values[symbol] == BatchUnit.PER_UNIT) {
            values[symbol] = LinkerDefinedNames.valueOf(link, placed, placed.entryOf(symbol));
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

    /** Unwind data describes every function of its object, also those that were left out. */
    private static boolean isTolerated(PlacedObject placed, int section, int symbol, long value) {
        boolean leftOut = value == BatchUnit.LEFT_OUT
                || (value == BatchUnit.UNDEFINED && placed.symbols.section(symbol) != Symbols.UNDEFINED);
        return leftOut && isUnwindData(placed, section);
    }

    static boolean isUnwindData(PlacedObject placed, int section) {
        return placed.object.role(section) == SectionRole.EH_FRAME
                || (placed.streams[section] != Layout.CODE
                        && placed.sections.nameIsUnder(section, ".gcc_except_table"));
    }

    boolean usedPlaceholders() {
        return usedPlaceholders;
    }
}
