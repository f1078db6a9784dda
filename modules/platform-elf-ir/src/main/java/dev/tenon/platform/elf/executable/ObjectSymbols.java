package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.Symbols;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.ElfSymbols;
import dev.tenon.platform.elf.read.PackedNames;
import dev.tenon.platform.elf.read.SharedSymbols;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The symbols that one object, or the linker itself, adds to the executable's two tables. */
final class ObjectSymbols {
    final SymbolRows locals;
    final SymbolRows globals;

    /** Of each global's name. All globals are exported, as with {@code -rdynamic}. */
    int[] hashes;

    byte[] names;
    int namesLength;

    /** Where its names lie among all. */
    int namesAt;

    /** The first bytes of the names are taken. Those that are another's are never added to. */
    ObjectSymbols(int symbols, byte[] names, int namesLength) {
        locals = new SymbolRows(symbols / 2);
        globals = new SymbolRows(symbols / 2);
        hashes = new int[symbols / 2];
        this.names = names;
        this.namesLength = namesLength;
    }

    /** Its first name is that of the input, for the report of a crash. */
    static ObjectSymbols of(PlacedObject placed, PartLink link, boolean exports) {
        ElfObject object = (ElfObject) placed.object;
        ElfSymbols table = object.table();
        int[] listed = new int[table.count()];
        int count = 0;
        for (int symbol = 1; symbol < listed.length; symbol++) {
            if (isListed(placed, table, symbol)) {
                listed[count++] = symbol;
            }
        }
        PackedNames names = object.packNames(placed.unit.origin(), Arrays.copyOf(listed, count));
        ObjectSymbols all = new ObjectSymbols(count, names.bytes(), names.bytes().length);
        for (int place = 0; place < count; place++) {
            all.add(placed, link, listed[place], names, place, exports);
        }
        return all;
    }

    private static boolean isListed(PlacedObject placed, ElfSymbols table, int symbol) {
        int section = table.section(symbol);
        if (section == Symbols.UNDEFINED
                || table.isSection(symbol)
                || table.nameAt(symbol) <= 0
                || (section > 0 && !placed.isLive(section))) {
            return false;
        }
        int entry = table.entryOf(symbol);
        return entry >= 0
                ? placed.unit.wins(entry)
                : section >= Symbols.ABSOLUTE && !isAssemblers(table.nameHead(symbol));
    }

    private void add(PlacedObject placed, PartLink link, int symbol, PackedNames packed, int place, boolean exports) {
        ElfSymbols table = ((ElfObject) placed.object).table();
        int entry = table.entryOf(symbol);
        int section = table.section(symbol);
        int type = table.type(symbol);
        long value = entry >= 0
                ? placed.image().addresses[entry]
                : section > 0 ? placed.address(section) + table.value(symbol) : table.value(symbol);
        int index;
        if (type == Elf.STT_TLS) {
            TlsAddress variable =
                    entry >= 0 ? placed.image().threadLocal(entry) : link.threadLocals.locate(placed, symbol);
            value = variable == null ? BatchUnit.UNDEFINED : variable.offset();
            index = Section.THREAD_LOCALS.index();
        } else {
            index = section == Symbols.ABSOLUTE
                    ? Elf.SHN_ABS
                    : sectionOf(section > 0 ? placed.segments[section] : Layout.ZEROS)
                            .index();
        }
        if (!BatchUnit.isAddress(value)) {
            return;
        }
        // An indirect function is known by its stub.
        long size = type == Elf.STT_GNU_IFUNC ? 0 : entry >= 0 ? placed.unit.sizeOf(entry) : table.size(symbol);
        type = type == Elf.STT_GNU_IFUNC ? Elf.STT_FUNC : type == Elf.STT_COMMON ? Elf.STT_OBJECT : type;
        int name = packed.startOf(place);
        if (entry < 0
                || !exports
                || (placed.unit.flagsOf(entry) & SymbolList.HIDDEN) != 0
                || (table.hasVersions() && packed.hasVersion(place))) {
            locals.add(name, Elf.STB_LOCAL, type, index, value, size);
        } else {
            addGlobal(
                    name,
                    packed.hashOf(place),
                    table.binding(symbol) == Elf.STB_WEAK ? Elf.STB_WEAK : Elf.STB_GLOBAL,
                    type,
                    index,
                    value,
                    size);
        }
    }

    /** A local label, or one of AArch64's marks of code and data. */
    private static boolean isAssemblers(long nameHead) {
        return (short) nameHead == ('.' | 'L' << 8) || (byte) nameHead == '$';
    }

    private static Section sectionOf(int segment) {
        return segment == Layout.CODE
                ? Section.TEXT
                : segment == Layout.CONSTANTS
                        ? Section.CONSTANTS
                        : segment == Layout.DATA ? Section.DATA : Section.ZEROS;
    }

    int addName(String name) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        int at = namesLength;
        namesLength = Math.addExact(at, text.length + 1);
        names = namesLength <= names.length ? names : Arrays.copyOf(names, Math.max(namesLength, at + at / 2));
        System.arraycopy(text, 0, names, at, text.length);
        return at;
    }

    void addGlobal(String name, int binding, int type, int section, long value, long size) {
        int at = addName(name);
        addGlobal(at, SharedSymbols.hash(names, at, namesLength - 1), binding, type, section, value, size);
    }

    private void addGlobal(int name, int hash, int binding, int type, int section, long value, long size) {
        hashes = globals.count < hashes.length ? hashes : Arrays.copyOf(hashes, 2 * globals.count + 1);
        hashes[globals.count] = hash;
        globals.add(name, binding, type, section, value, size);
    }
}
