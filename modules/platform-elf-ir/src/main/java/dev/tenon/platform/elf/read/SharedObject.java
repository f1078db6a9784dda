package dev.tenon.platform.elf.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.Budget;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Symbols;
import dev.tenon.jitlink.x86_64.X86;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A shared library's names. The system's loader does the rest, when a batch needs it. */
public final class SharedObject implements Definitions {
    private static final int R_X86_64_TPOFF64 = 18;
    private static final int R_AARCH64_TLS_TPREL = 1030;

    private final Input input;
    private final Machine machine;
    final DynamicTables tables;
    private final String soname;
    private final List<String> needed;
    private final String runPath;
    private final Binding binding;
    private final SymbolList symbols;
    private final List<Integer> unique = new ArrayList<>(0);
    private final Map<Integer, Integer> symbolOfLoose = new HashMap<>(0);
    private List<SharedObject> indirect = List.of();
    private final Map<String, String> aliased = new HashMap<>(0);
    private boolean exportsIndirectFunction;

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
        for (int symbol = 1; !aliased.isEmpty() && symbol < tables.symbols.count(); symbol++) {
            String version = tables.defaultVersion(symbol);
            if (version != null && aliased.containsKey(tables.symbols.name(symbol))) {
                budget.spend(version.length());
                aliased.put(tables.symbols.name(symbol), tables.symbols.name(symbol) + "@" + version);
            }
        }
    }

    /**
     * The {@code name@version} to ask the system's loader for, where the plain name would get a hidden alias with no
     * version. Other names are asked for plainly, so that a preloaded library can replace them.
     */
    public Map<String, String> defaultVersions() {
        return aliased;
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
        exportsIndirectFunction |= section != Symbols.UNDEFINED && table.type(symbol) == Elf.STT_GNU_IFUNC;
        if (elfBinding == Elf.STB_GNU_UNIQUE && section != Symbols.UNDEFINED) {
            unique.add(symbol);
        }
        long size = SectionRole.isValidSize(table.size(symbol)) ? table.size(symbol) : 0;
        String version = section == Symbols.UNDEFINED ? null : tables.hiddenVersion(symbol);
        if (version != null) {
            symbols.add(table.name(symbol) + "@" + version, SymbolList.SHARED | table.kind(symbol), size);
            if (tables.isUnversionedAlias(symbol)) {
                aliased.put(table.name(symbol), table.name(symbol));
            }
        } else if (section != Symbols.UNDEFINED) {
            symbols.add(nameAt, table.nameLength(nameAt), definitionFlags(table, symbol), size);
        } else if (binding == Binding.SYSTEM) {
            return false;
        } else {
            int reference = elfBinding == Elf.STB_WEAK ? SymbolList.WEAK_REFERENCE : SymbolList.REFERENCE;
            int entry = symbols.add(nameAt, table.nameLength(nameAt), reference | table.kind(symbol), 0);
            if (reference == SymbolList.REFERENCE && !tables.hasVersion(symbol)) {
                loose.add(entry);
                symbolOfLoose.put(entry, symbol);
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
        this.indirect = indirect;
        Set<String> supplied = new HashSet<>();
        for (SharedObject library : indirect) {
            for (int entry = 0; entry < library.symbols.count(); entry++) {
                int flags = library.symbols.flags(entry);
                if (SymbolList.isDefinition(flags) && complete && !loose.isEmpty()) {
                    supplied.add(library.symbols.names().get(entry));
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

    /** Those of them that only a call would need, since the library is bound lazily. */
    public Set<Integer> referencesForLater() {
        Set<Integer> entries = new HashSet<>();
        BitSet neededAtOnce = new BitSet();
        ByteBuffer relocations = tables.relocations(false);
        for (int row = 0; row <= relocations.limit() - Elf.RELA_SIZE; row += Elf.RELA_SIZE) {
            neededAtOnce.set(Math.clamp(relocations.getInt(row + 12), 0, tables.symbols.count()));
        }
        for (Map.Entry<Integer, Integer> reference : symbolOfLoose.entrySet()) {
            if (!tables.bindsNow()
                    && !neededAtOnce.get(reference.getValue())
                    && tables.symbols.type(reference.getValue()) != Elf.STT_TLS) {
                entries.add(reference.getKey());
            }
        }
        return entries;
    }

    public List<SharedObject> indirectLibraries() {
        return indirect;
    }

    /** The same bytes, for a copy that stands for no file. */
    public SharedObject withoutFile() {
        return new SharedObject(new Input(input.origin(), input.bytes(), null), tables, binding);
    }

    /** The symbols of which the system's loader keeps one definition for the whole process. */
    public List<Integer> uniqueSymbols() {
        return unique;
    }

    public Set<String> uniqueNames() {
        Set<String> names = new HashSet<>();
        for (int symbol : unique) {
            names.add(tables.symbols.name(symbol));
        }
        return names;
    }

    public boolean definesAny(List<String> names) {
        for (int symbol = 1; symbol < tables.symbols.count(); symbol++) {
            for (int i = 0; tables.symbols.section(symbol) != Symbols.UNDEFINED && i < names.size(); i++) {
                if (isNamed(symbol, names.get(i))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The strings end with a zero, which no name has. */
    private boolean isNamed(int symbol, String name) {
        int at = tables.symbols.nameAt(symbol);
        int same = 0;
        while (same < name.length() && tables.symbols.strings().get(at + same) == name.charAt(same)) {
            same++;
        }
        return same == name.length() && tables.symbols.strings().get(at + same) == 0;
    }

    public List<String> importsAmong(Set<String> names) {
        List<String> imports = new ArrayList<>();
        for (int symbol = 1; symbol < tables.symbols.count(); symbol++) {
            if (tables.symbols.section(symbol) == Symbols.UNDEFINED && names.contains(tables.symbols.name(symbol))) {
                imports.add(tables.symbols.name(symbol));
            }
        }
        return imports;
    }

    /** Whether its own thread-locals may need a fixed offset. Not every linker sets the flag that says so. */
    public boolean needsStaticTls() {
        int fixedOffset = machine.equals(X86.MACHINE) ? R_X86_64_TPOFF64 : R_AARCH64_TLS_TPREL;
        ByteBuffer relocations = threadLocalsSize() == 0 ? ByteBuffer.allocate(0) : tables.relocations(false);
        for (int row = 0; row <= relocations.limit() - Elf.RELA_SIZE; row += Elf.RELA_SIZE) {
            if (relocations.getInt(row + 8) == fixedOffset) {
                return true;
            }
        }
        return false;
    }

    /** Whether it exports an indirect function, and leaves it to the first call to bind that. */
    public boolean hasResolverForLater() {
        return exportsIndirectFunction && binding != Binding.SYSTEM && !tables.bindsNow();
    }

    public boolean asksForExecutableStack() {
        return tables.asksForExecutableStack(machine.equals(X86.MACHINE));
    }

    /** Whether it asks never to be unloaded. */
    public boolean isPermanent() {
        return tables.isPermanent();
    }

    public long threadLocalsSize() {
        return tables.threadLocalsSize();
    }

    public AddressRange extent() {
        return tables.extent();
    }

    public boolean passesOnRunPath() {
        return tables.passesOnRunPath();
    }

    public String runPath() {
        return runPath;
    }

    /** A name that the library hides is still in its own symbol table, unless that was stripped. */
    @Override
    public boolean definesLocally(String name) {
        ElfSymbols all = ownSymbols();
        return all != null && all.hasLocal(name);
    }

    /** Null if it was stripped. */
    @Nullable
    ElfSymbols ownSymbols() {
        try {
            ElfSections sections = new ElfSections(input.buffer(), input.origin());
            for (int section = 1; section < sections.count(); section++) {
                if (sections.type(section) == Elf.SHT_SYMTAB) {
                    return ElfSymbols.read(sections, section, 0);
                }
            }
            return null;
        } catch (LinkException noSuchTable) {
            return null;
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
