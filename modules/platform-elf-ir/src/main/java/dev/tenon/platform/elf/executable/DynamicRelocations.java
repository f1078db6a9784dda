package dev.tenon.platform.elf.executable;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.LoadTimeValue;
import dev.tenon.jitlink.relocate.Site;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.ElfMachine;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.SharedSymbols;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one link leaves to the system's loader, and the stubs and copies that stand in where that cannot be done. */
final class DynamicRelocations {
    /** A copy that is larger goes after the zero-fill, where it takes no room in the file. */
    private static final long LARGE_COPY = 1 << 20;

    private static final long MAX_COPY_ALIGNMENT = 64 << 10;

    /** The symbols that are used, each with the address that the executable gives it, or 0. */
    final Map<Imports.Symbol, Long> used = new LinkedHashMap<>();

    private final List<Row> rows = new ArrayList<>();
    private final List<Row> resolvers = new ArrayList<>(0);
    private final ImageMemory memory;
    private final Imports imports;

    private record Row(long address, int type, Imports.@Nullable Symbol symbol, long addend)
            implements Comparable<Row> {
        @Override
        public int compareTo(Row other) {
            return Integer.compare(
                    symbol == null ? -1 : symbol.number, other.symbol == null ? -1 : other.symbol.number);
        }
    }

    DynamicRelocations(ImageMemory memory, Imports imports) {
        this.memory = memory;
        this.imports = imports;
    }

    /** See {@link FormatRules#valueAt}. */
    long valueAt(PartLink link, Site site, long value, LinkErrors errors) {
        Imports.Symbol symbol = imports.behind(value);
        long offset = LoadTimeValue.addendOf(value);
        PlacedObject placed = site.placed();
        ElfMachine.Use use = ((ElfObject) placed.object).relocationTypes().useOf(site.type());
        int segment = placed.segments[site.section()];
        if (symbol.library.symbols.isThreadLocal(symbol.index)) {
            site.report(
                    errors,
                    Problem.Kind.MALFORMED_INPUT,
                    "against '" + site.symbolName() + "', which is thread-local, but is not used as such");
            return BatchUnit.UNDEFINED;
        } else if (use == ElfMachine.Use.GOT_ENTRY) {
            return value;
        } else if (use == ElfMachine.Use.CALL
                || (placed.sections.role(site.section()).runsAtStartOrExit() && segment != Layout.CODE)) {
            return callable(link, value);
        } else if (use == ElfMachine.Use.WORD && (segment == Layout.CONSTANTS || segment == Layout.DATA)) {
            add(site.address(), value + site.addend());
            return -site.addend();
        } else if (!symbol.library.symbols.isFunction(symbol.index)
                && symbol.library.symbols.isProtected(symbol.index)) {
            site.report(
                    errors,
                    Problem.Kind.UNSUPPORTED,
                    "needs a copy of '" + site.symbolName() + "', which " + symbol.library.name + " protects",
                    "hint: compile with -fPIC");
            return BatchUnit.UNDEFINED;
        }
        return fixedAddressOf(link, symbol) + offset;
    }

    /** An address in the executable at which a function can be called. */
    long callable(PartLink link, long value) {
        return LoadTimeValue.is(value)
                ? link.plt.stubFor(imports.behind(value).value(LoadTimeValue.Kind.CODE)) + LoadTimeValue.addendOf(value)
                : value;
    }

    /** As in any executable, a function gets the address of its stub and a variable that of a copy, for all who use it. */
    long fixedAddressOf(PartLink link, Imports.Symbol symbol) {
        long known = used.getOrDefault(symbol, 0L);
        if (known != 0) {
            return known;
        }
        SharedSymbols theirs = symbol.library.symbols;
        if (theirs.isFunction(symbol.index)) {
            long stub = link.plt.stubFor(symbol.value(LoadTimeValue.Kind.CODE));
            used.put(symbol, stub);
            return stub;
        }
        Imports.Symbol largest = symbol;
        List<Imports.Symbol> aliases = new ArrayList<>(List.of(symbol));
        for (int index : theirs.aliasesOf(symbol.index)) {
            aliases.add(imports.symbolOf(symbol.library, index));
            largest = theirs.sizeOf(index) > theirs.sizeOf(largest.index) ? aliases.getLast() : largest;
        }
        long copy = roomForCopy(theirs, largest.index);
        for (Imports.Symbol alias : aliases) {
            used.put(alias, copy);
        }
        rows.add(new Row(copy, memory.abi.copy(), largest, 0));
        return copy;
    }

    private long roomForCopy(SharedSymbols library, int variable) {
        long size = Math.clamp(library.sizeOf(variable), 1, Integer.MAX_VALUE);
        long alignment = Long.lowestOneBit(library.valueOf(variable) | MAX_COPY_ALIGNMENT);
        return size >= LARGE_COPY
                ? memory.allocateFar(size, alignment).address()
                : memory.allocate(library.isWritable(variable) ? Pool.DATA : Pool.CONSTANTS, size, alignment)
                        .address();
    }

    private void add(long address, long value) {
        Imports.Symbol symbol = imports.behind(value);
        used.putIfAbsent(symbol, 0L);
        rows.add(new Row(
                address, memory.abi.relocationOf(LoadTimeValue.kindOf(value)), symbol, LoadTimeValue.addendOf(value)));
    }

    /** Takes a word that the linker has written, if it is for the loader. */
    void takeWord(ByteBuffer bytes, int at, long address) {
        if (LoadTimeValue.is(bytes.getLong(at))) {
            add(address, bytes.getLong(at));
            bytes.putLong(at, 0);
        }
    }

    /** Goes through the GOT entries and TLS descriptors. */
    void takeSyntheticWords() {
        for (ImageBlock block : memory.blocks) {
            ByteBuffer bytes = block.isSynthetic && block.pool != Pool.CODE ? block.bytes() : null;
            for (int at = 0; bytes != null && at <= bytes.limit() - Long.BYTES; at += Long.BYTES) {
                takeWord(bytes, at, block.address() + at);
            }
        }
    }

    void addResolver(long slot, long resolver) {
        resolvers.add(new Row(slot, memory.abi.indirect(), null, resolver));
    }

    /** The loader looks a symbol up only once for a run of rows. Resolvers come last, since they may use all the rest. */
    ByteBuffer table(DynamicSymbols symbols) {
        List<Row> all = new ArrayList<>(rows);
        all.sort(null);
        all.addAll(resolvers);
        ByteBuffer table = Tables.of((long) all.size() * Elf.RELA_SIZE);
        for (Row row : all) {
            Imports.Symbol symbol = row.symbol();
            table.putLong(row.address())
                    .putInt(row.type())
                    .putInt(symbol == null ? 0 : symbols.indexOf(symbol))
                    .putLong(row.addend());
        }
        return table;
    }
}
