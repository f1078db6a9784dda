package dev.tenon.platform.elf.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Budget;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Symbols;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A shared library's names. The system's loader does the rest, when a batch needs it. */
public final class SharedObject implements Definitions {
    private static final String OF_THE_CXX_LIBRARY = "_Z(GV|GR|TH)?Z?N?K?(St|Ss|9__gnu_cxx|8__pstl).*";

    private final Input input;
    private final Machine machine;
    private final DynamicTables tables;
    private final String soname;
    private final List<String> needed;
    private final String runPath;
    private final Binding binding;
    private final SymbolList symbols;
    /** The entries of the references that nothing satisfied when the library was made. */
    private final List<Integer> loose = new ArrayList<>();

    /** How far the library's own references can still be bound to the program. */
    public enum Binding {
        /** It has yet to be loaded, so the program's definitions take the place of its own. */
        OPEN,
        /** It is loaded. The program uses its copy of a variable that both have, and can change nothing else. */
        LOADED,
        /** It is part of the C or C++ runtime of the whole process. What it refers to is not the program's business. */
        SYSTEM
    }

    private SharedObject(Input input, DynamicTables tables, Binding binding) {
        machine = ElfFormat.machineOf(input.buffer()).machine();
        this.input = input;
        this.tables = tables;
        this.binding = binding;
        soname = tables.soname();
        needed = tables.needed();
        runPath = tables.runPath();
        symbols = new SymbolList(tables.symbols.strings(), tables.symbols.count());
        Budget budget = new Budget(input.origin(), input.bytes().byteSize());
        for (int symbol = 1; symbol < tables.symbols.count(); symbol++) {
            if (declare(tables.symbols, symbol)) {
                budget.spend(symbols.names().length(symbols.count() - 1));
            }
        }
    }

    public Machine machine() {
        return machine;
    }

    static SharedObject read(Input input) {
        DynamicTables tables = new DynamicTables(input.buffer(), input.origin());
        if (tables.isExecutable()) {
            throw executable(input.origin());
        }
        return new SharedObject(input, tables, Binding.OPEN);
    }

    static LinkException executable(Origin origin) {
        return origin.error(
                Problem.Kind.UNSUPPORTED,
                "is a finished executable, which has lost what a linker needs",
                "hint: give the objects and libraries that it was linked from");
    }

    /** Returns whether the symbol got an entry. */
    private boolean declare(ElfSymbols table, int symbol) {
        int nameAt = table.nameAt(symbol);
        int elfBinding = table.binding(symbol);
        int section = table.section(symbol);
        boolean namesVersion = section == Symbols.ABSOLUTE && table.value(symbol) == 0;
        if (nameAt < 0) {
            throw tables.corrupt("the name of symbol " + symbol + " is outside the table of names");
        } else if (elfBinding == Elf.STB_LOCAL || namesVersion || table.isHidden(symbol)) {
            return false;
        }
        long size = SectionRole.isValidSize(table.size(symbol)) ? table.size(symbol) : 0;
        String version = section == Symbols.UNDEFINED ? null : tables.hiddenVersion(symbol);
        if (version != null) {
            symbols.add(table.name(symbol) + "@" + version, SymbolList.SHARED | table.kind(symbol), size);
        } else if (section != Symbols.UNDEFINED) {
            symbols.add(nameAt, table.nameLength(nameAt), definitionFlags(table, symbol), size);
        } else if (binding == Binding.SYSTEM) {
            return false;
        } else {
            int reference = elfBinding == Elf.STB_WEAK ? SymbolList.WEAK_REFERENCE : SymbolList.REFERENCE;
            int entry = symbols.add(nameAt, table.nameLength(nameAt), reference | table.kind(symbol), 0);
            if (reference == SymbolList.REFERENCE && !tables.hasVersion(symbol)) {
                loose.add(entry);
            }
        }
        return true;
    }

    private int definitionFlags(ElfSymbols table, int symbol) {
        int kind = table.kind(symbol);
        int elfBinding = table.binding(symbol);
        // A shared library has no groups. What was in one is weak or unique, and has a C++ name.
        boolean vague = elfBinding == Elf.STB_GNU_UNIQUE || (elfBinding == Elf.STB_WEAK && isMangled(table, symbol));
        boolean variable = kind == SymbolList.THREAD_LOCAL
                || (kind == SymbolList.DATA && vague && tables.isWritable(table.value(symbol)));
        if (vague && variable && binding != Binding.OPEN) {
            return SymbolList.LOADED | SymbolList.VAGUE | kind;
        }
        boolean interposable = table.hasDefaultVisibility(symbol)
                && (binding == Binding.OPEN || (binding == Binding.LOADED && !vague));
        return SymbolList.SHARED | kind | (vague ? SymbolList.VAGUE : 0) | (interposable ? SymbolList.INTERPOSABLE : 0);
    }

    private static boolean isMangled(ElfSymbols table, int symbol) {
        int at = table.nameAt(symbol);
        return table.strings().get(at) == '_' && table.strings().get(at + 1) == 'Z';
    }

    public SharedObject with(Binding other) {
        return other == binding ? this : new SharedObject(input, tables, other);
    }

    /**
     * Adds what the libraries that are loaded along with this one could take from the program.
     *
     * @param complete whether those are all there are, beside the system's
     */
    public SharedObject loadedWith(List<SharedObject> indirect, boolean complete) {
        Set<String> supplied = new HashSet<>();
        for (SharedObject library : indirect) {
            for (int entry = 0; entry < library.symbols.count(); entry++) {
                int flags = library.symbols.flags(entry);
                String name = library.symbols.names().get(entry);
                if (SymbolList.isDefinition(flags)) {
                    supplied.add(name);
                }
                if (!SymbolList.isDefinition(flags) || (flags & SymbolList.INTERPOSABLE) != 0) {
                    int kind = flags & (SymbolList.FUNCTION | SymbolList.DATA | SymbolList.THREAD_LOCAL);
                    symbols.add(library.symbols, entry, SymbolList.WEAK_REFERENCE | SymbolList.IMPLIED | kind, 0);
                }
            }
        }
        for (Iterator<Integer> entries = loose.iterator(); entries.hasNext(); ) {
            if (supplied.contains(symbols.names().get(entries.next())) || !complete) {
                entries.remove();
            }
        }
        return this;
    }

    /** The references that only the link, or the system's libraries, can satisfy. */
    public List<Integer> looseReferences() {
        return loose;
    }

    /** A variable, not the C++ library's, of which the system's loader keeps one copy for the whole process; or null. */
    public @Nullable String uniqueVariable() {
        ElfSymbols table = tables.symbols;
        for (int symbol = 1; symbol < table.count(); symbol++) {
            if (table.binding(symbol) == Elf.STB_GNU_UNIQUE
                    && !table.name(symbol).matches(OF_THE_CXX_LIBRARY)) {
                return table.name(symbol);
            }
        }
        return null;
    }

    public String runPath() {
        return runPath;
    }

    /** A name that the library hides is still in its own symbol table, unless that was stripped. */
    @Override
    public boolean definesLocally(String name) {
        try {
            ElfSections sections = new ElfSections(input.buffer(), input.origin());
            for (int section = 1; section < sections.count(); section++) {
                if (sections.type(section) == Elf.SHT_SYMTAB) {
                    return ElfSymbols.read(sections, section, 0).hasLocal(name);
                }
            }
            return false;
        } catch (LinkException noSuchTable) {
            return false;
        }
    }

    public Input input() {
        return input;
    }

    /** Empty if it has none. */
    public String soname() {
        return soname;
    }

    public Binding binding() {
        return binding;
    }

    @Override
    public String format() {
        return Elf.FORMAT;
    }

    @Override
    public SymbolList symbols() {
        return symbols;
    }

    @Override
    public List<String> dependentLibraries() {
        return needed;
    }

    @Override
    public Description describe() {
        return new Description("ELF shared library", machine.name(), tables.initializers());
    }

    @Override
    public boolean isSharedLibrary() {
        return true;
    }
}
