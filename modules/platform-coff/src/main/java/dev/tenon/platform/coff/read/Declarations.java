package dev.tenon.platform.coff.read;

import static dev.tenon.core.link.SymbolList.IMPLIED;
import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.WEAK_REFERENCE;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.NamePrefix;
import dev.tenon.jitlink.object.ObjectFile.Bound;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Symbols;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What an object tells the kernel: its COMDAT groups, its global symbols with their substitutes, and its bounds. */
final class Declarations {
    private static final String START_PREFIX = "__start_";
    private static final String STOP_PREFIX = "__stop_";

    private static final NamePrefix POINTER = NamePrefix.of(Coff.POINTER_PREFIX);
    private static final int MAX_NATURAL_ALIGNMENT = 5;

    final SymbolList list;
    private final CoffHeader header;
    private final CoffSections sections;
    private final CoffSymbols symbols;
    private final LinkerOptions directives;
    private final Map<Integer, Bound> bounds = new HashMap<>(0);
    long commonBytes;
    boolean hasSubstitutes;
    boolean refersToReservedNames;

    Declarations(CoffHeader header, CoffSections sections, CoffSymbols symbols, LinkerOptions directives) {
        this.header = header;
        this.sections = sections;
        this.symbols = symbols;
        this.directives = directives;
        list = new SymbolList(header.file, symbols.globalCount());
        sections.comdats.declare(list, sections, symbols);
        for (int rank = 0; rank < symbols.globalCount(); rank++) {
            declare(symbols.global(rank));
        }
    }

    private void declare(int symbol) {
        int at = symbols.nameAt(symbol);
        int length = header.nameLength(at);
        header.budget.spend(length);
        int section = symbols.section(symbol);
        if (section == Symbols.INVALID || (section > 0 && symbols.value(symbol) > sections.size(section))) {
            throw malformed(symbol, "has an impossible section, or lies outside it");
        }
        boolean weak = symbols.isWeak(symbol);
        if (section != Symbols.UNDEFINED) {
            define(symbol, at, length, weak ? SymbolList.WEAK : SymbolList.STRONG);
        } else if (weak) {
            declareWeak(symbol, at, length);
        } else if (symbols.value(symbol) != 0) {
            declareCommon(symbol, at, length);
        } else {
            symbols.link(symbol, list.add(at, length, REFERENCE | symbols.kind(symbol), 0));
            noteReference(at, length);
        }
    }

    private void noteReference(int at, int length) {
        long head = NameList.wordAt(header.file, at);
        refersToReservedNames |= (byte) head == '_' || (byte) head == '?';
        int prefix = Coff.POINTER_PREFIX.length();
        if (length > prefix && POINTER.matches(head)) {
            list.add(at + prefix, length - prefix, WEAK_REFERENCE | SymbolList.POINTEE | IMPLIED, 0);
            hasSubstitutes = true;
        }
    }

    private void define(int symbol, int at, int length, int binding) {
        int section = symbols.section(symbol);
        int group = section > 0 ? sections.comdatOf(section) : -1;
        int kind = symbols.kind(symbol);
        long size = kind == SymbolList.DATA ? symbols.size(symbol) : 0;
        if (section > 0 && sections.role(section) == SectionRole.ENUMERATED && isThreadLocal(section)) {
            kind = SymbolList.THREAD_LOCAL;
        }
        int entry = list.add(at, length, binding | kind | (group < 0 ? 0 : SymbolList.VAGUE), size);
        symbols.link(symbol, entry);
        if (group >= 0) {
            list.setComdat(entry, group);
        }
    }

    private boolean isThreadLocal(int section) {
        return SectionRoles.outputOf(sections.name(section)).equals(SectionRoles.THREAD_LOCALS);
    }

    /** A weak external is another symbol unless something defines it. Compilers make both kinds of weak symbol so. */
    private void declareWeak(int symbol, int at, int length) {
        int record = symbols.auxiliaryAt(symbol);
        int other = symbols.auxiliaryCount(symbol) == 0 ? -1 : header.file.getInt(record); // TagIndex
        if (other < 0 || other >= symbols.count() || symbols.section(other) == Symbols.INVALID) {
            throw malformed(symbol, "is weak, and has no symbol to fall back on");
        }
        int section = symbols.section(other);
        int otherAt = symbols.nameAt(other);
        int otherLength = header.nameLength(otherAt);
        boolean global = symbols.isGlobal(other);
        boolean searches = header.file.getInt(record + 4) == Coff.WEAK_EXTERN_SEARCH_LIBRARY; // Characteristics
        if (section == Symbols.ABSOLUTE && symbols.value(other) == 0) {
            symbols.link(symbol, list.add(at, length, WEAK_REFERENCE, 0));
            noteReference(at, length);
        } else if (global && (searches || isBoundByName(other, section))) {
            symbols.link(symbol, list.add(at, length, searches ? REFERENCE : WEAK_REFERENCE, 0));
            list.add(otherAt, otherLength, REFERENCE | SymbolList.ALIAS | IMPLIED, 0);
            refersToReservedNames = true; // Not worth looking: few objects have such aliases.
            hasSubstitutes = true;
        } else if (section > 0 && symbols.value(other) > sections.size(section)) {
            throw malformed(other, "lies outside its section");
        } else {
            symbols.place(symbol, section, symbols.value(other));
            define(symbol, at, length, SymbolList.WEAK);
        }
    }

    /** Whether the definition that a global symbol gets may be another object's. */
    private boolean isBoundByName(int symbol, int section) {
        return section == Symbols.UNDEFINED
                || section == Symbols.COMMON
                || symbols.isWeak(symbol)
                || (section > 0 && sections.comdatOf(section) >= 0);
    }

    /** A common symbol is aligned by its size, unless {@code -aligncomm} asks for more. */
    private void declareCommon(int symbol, int at, int length) {
        String name = symbols.name(symbol);
        if (name.equals("__gnu_lto_slim")) {
            throw header.origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "holds only GCC's intermediate code, and no machine code",
                    "hint: compile without -flto, or add -ffat-lto-objects");
        }
        long size = symbols.value(symbol);
        int natural = Math.min(Long.SIZE - Long.numberOfLeadingZeros(size - 1), MAX_NATURAL_ALIGNMENT);
        int alignment = Math.max(natural, directives.commonAlignments.getOrDefault(name, 0));
        symbols.place(symbol, Symbols.COMMON, size);
        symbols.link(
                symbol,
                list.add(
                        at,
                        length,
                        SymbolList.COMMON | SymbolList.DATA | alignment << SymbolList.ALIGNMENT_SHIFT,
                        size));
        commonBytes += size;
    }

    /** Whether an output has {@code __start_} and {@code __stop_} symbols, as GNU ld gives one with a name from C. */
    static boolean hasBounds(String output) {
        for (int i = 0; i < output.length(); i++) {
            char letter = output.charAt(i);
            if (letter != '_' && (letter > 'z' || !Character.isLetterOrDigit(letter))) {
                return false;
            }
        }
        return !output.isEmpty();
    }

    /**
     * Code finds the ends of a sorted output by pieces of its own, with no help from the linker. So an object that adds
     * to one also refers to its bound, which makes it an error to add another piece once that has been linked.
     */
    void declareBounds(String output, boolean sorted) {
        if (hasBounds(output)) {
            addBound(START_PREFIX + output, new Bound(output, true));
            addBound(STOP_PREFIX + output, new Bound(output, false));
        }
        if (sorted) {
            addBound(output + "$", new Bound(output, true));
            list.add(output + "$", REFERENCE | IMPLIED, 0);
        }
    }

    private void addBound(String name, Bound bound) {
        bounds.put(list.add(name, SymbolList.START_STOP, 0), bound);
    }

    Bound boundOf(int entry) {
        return Objects.requireNonNull(bounds.get(entry));
    }

    private LinkException malformed(int symbol, String what) {
        String name = header.nameAt(symbols.nameAt(symbol));
        return new LinkException(
                List.of(header.origin.problem(Problem.Kind.MALFORMED_INPUT, name, "symbol '" + name + "' " + what)),
                null);
    }
}
