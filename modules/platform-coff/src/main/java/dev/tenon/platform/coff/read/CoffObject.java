package dev.tenon.platform.coff.read;

import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.x86_64.X86;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A relocatable object. Reading it settles each section's role and lists its global names; the rest stays in place. */
public final class CoffObject implements ObjectFile, Directed {
    /** The section in which gcc gives its version. */
    private static final String GCC_MARK = ".rdata$zzz";

    private final CoffHeader header;
    private final CoffSections sections;
    private final CoffSymbols symbols;
    private final LinkerOptions directives;
    private final Declarations declarations;
    private final Map<String, String> namedDll;
    /** The input, which for an import or a module definition is not the object that stands for it. */
    private final ByteBuffer input;

    private final String kind;
    private final Map<String, Integer> implied = new HashMap<>(0);
    private boolean hasInitializer;
    private boolean isWalked;
    private boolean hasThreadLocals;

    /** @param options what takes the place of its directives, if anything does */
    CoffObject(ByteBuffer file, Origin origin, ByteBuffer input, String kind, @Nullable List<String> options) {
        this.input = input;
        this.kind = kind;
        header = new CoffHeader(file, origin);
        sections = new CoffSections(header);
        symbols = new CoffSymbols(header, sections);
        directives =
                LinkerOptions.parse(options == null ? LinkerOptions.split(sections.directives()) : options, origin);
        if (sections.hasSuffixes()) {
            gatherOrderedSections();
        }
        declarations = new Declarations(header, sections, symbols, directives);
        if (sections.hasGathered()) {
            surveyGathered();
        }
        namedDll = sections.hasImportTables() ? Imports.dllNamedBy(sections, symbols) : Map.of();
    }

    static CoffObject read(ByteBuffer file, Origin origin) {
        return new CoffObject(file, origin, file, "COFF object", null);
    }

    /**
     * gcc names sections after functions and variables, as clang does COMDATs, and nothing depends on where those lie.
     */
    private void gatherOrderedSections() {
        Map<Integer, String> suffixes = null;
        for (int section = 1; section < sections.count(); section++) {
            String name = sections.mayBeOrdered(section) ? sections.name(section) : null;
            if (name != null && SectionRoles.isWalked(name)) {
                suffixes = suffixes == null ? new HashMap<>() : suffixes;
                suffixes.put(section, name.substring(name.indexOf('$') + 1));
            }
        }
        if (suffixes == null) {
            return;
        }
        Set<String> names = new HashSet<>();
        for (int symbol = 0; symbol < symbols.count(); symbol++) {
            if (symbols.section(symbol) > 0) {
                String name = symbols.name(symbol);
                header.budget.spend(name.length());
                names.add(name);
            }
        }
        for (Map.Entry<Integer, String> suffix : suffixes.entrySet()) {
            if (!names.contains(suffix.getValue())
                    || !(names.contains(GCC_MARK) || sections.isComdat(suffix.getKey()))) {
                sections.gather(suffix.getKey());
            }
        }
    }

    private void surveyGathered() {
        Map<String, Boolean> sortedByOutput = null;
        for (int section = 1; section < sections.count(); section++) {
            SectionRole role = sections.role(section);
            if (!role.joinsOutputSection()) {
                continue;
            }
            String name = sections.name(section);
            String output = SectionRoles.outputOf(name);
            char table = SectionRoles.tableOf(name);
            hasInitializer |= role.runsAtStartOrExit() && sections.size(section) > 0;
            hasThreadLocals |= output.equals(SectionRoles.THREAD_LOCALS) || table == 'L' || table == 'D';
            if (SectionRoles.isWalked(name)) {
                sortedByOutput = sortedByOutput == null ? new LinkedHashMap<>() : sortedByOutput;
                sortedByOutput.put(output, sortedByOutput.getOrDefault(output, false) || name.indexOf('$') >= 0);
            }
        }
        if (sortedByOutput != null) {
            isWalked = true;
            for (Map.Entry<String, Boolean> output : sortedByOutput.entrySet()) {
                declarations.declareBounds(output.getKey(), output.getValue());
            }
        }
    }

    /** Adds a reference that the object does not have, and returns its entry. Only until the object is declared. */
    public int imply(String name) {
        if (!implied.containsKey(name)) {
            implied.put(name, symbols().add(name, SymbolList.REFERENCE | SymbolList.IMPLIED, 0));
        }
        return impliedEntry(name);
    }

    /** The entry that {@link #imply} added for a name, or -1. */
    public int impliedEntry(String name) {
        return implied.isEmpty() ? -1 : implied.getOrDefault(name, -1);
    }

    /** If this member of GNU's spells out a DLL: what stands for that DLL in the others' references, and its name. */
    public Map<String, String> namedDll() {
        return namedDll;
    }

    public boolean hasImplied() {
        return !implied.isEmpty();
    }

    /** Whether some name may be bound to another: a weak external, or a pointer that the linker makes. */
    public boolean hasSubstitutes() {
        return declarations.hasSubstitutes;
    }

    /** False only if it refers to no name that begins as those of C++ and of the runtime do. */
    public boolean refersToReservedNames() {
        return declarations.refersToReservedNames;
    }

    /** Whether an entry's name begins with this. */
    public boolean nameStartsWith(int entry, String ascii) {
        NameList names = symbols().names();
        boolean alike = symbols.symbolOf(entry) >= 0 && names.length(entry) >= ascii.length();
        for (int i = 0; alike && i < ascii.length(); i++) {
            alike = header.file.get(names.offset(entry) + i) == ascii.charAt(i);
        }
        return alike;
    }

    @Override
    public LinkerOptions directives() {
        return directives;
    }

    @Override
    public CoffSections sections() {
        return sections;
    }

    @Override
    public CoffSymbols table() {
        return symbols;
    }

    @Override
    public Machine machine() {
        return X86.MACHINE;
    }

    @Override
    public Relocation.Types relocationTypes() {
        return X86Types.ALL;
    }

    @Override
    public int frames() {
        return 0;
    }

    @Override
    public long zeroBytes() {
        return sections.zeroBytes() + declarations.commonBytes;
    }

    /** Whether it has thread-locals or callbacks for threads. Nothing marks a reference to a thread-local. */
    @Override
    public boolean usesThreadLocals() {
        return hasThreadLocals;
    }

    @Override
    public boolean hasCommons() {
        return declarations.commonBytes > 0;
    }

    @Override
    public Bound boundOf(int entry) {
        return declarations.boundOf(entry);
    }

    @Override
    public ByteBuffer file() {
        return input;
    }

    @Override
    public String format() {
        return Coff.FORMAT;
    }

    @Override
    public SymbolList symbols() {
        return declarations.list;
    }

    @Override
    public boolean hasInitializer() {
        return hasInitializer;
    }

    @Override
    public boolean isEager() {
        return hasInitializer || isWalked;
    }

    @Override
    public List<String> dependentLibraries() {
        return directives.libraries;
    }

    @Override
    public List<String> linkerOptions() {
        return directives.options;
    }

    @Override
    public Description describe() {
        List<String> initializers = new ArrayList<>();
        for (int section = 1; section < sections.count(); section++) {
            if (sections.role(section).runsAtStartOrExit() && sections.size(section) > 0) {
                initializers.add(sections.name(section));
            }
        }
        return new Description(kind, Coff.MACHINE, initializers);
    }

    @Override
    public boolean definesLocally(String name) {
        return symbols.hasLocal(name);
    }
}
