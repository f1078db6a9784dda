package dev.tenon.platform.elf.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A relocatable object. Reading it settles each section's role and lists its global names; the rest stays in place. */
public final class ElfObject implements ObjectFile {
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0).order(ByteOrder.LITTLE_ENDIAN);

    private final ElfSections sections;
    private final ElfMachine types;
    private final SectionRole[] roles;
    /** For each section, the section that holds its relocations, or 0. */
    private final int[] relocations;

    private final ElfSymbols symbols;
    private final int firstGlobal;
    private final Declarations declarations;

    private List<String> dependentLibraries = List.of();
    private List<String> linkerOptions = List.of();
    private boolean hasInitializer;
    private boolean hasFragments;
    private boolean hasEnumerated;
    private boolean hasThreadLocals;
    private boolean hasGroups;
    private boolean hasDebugSections;
    private int executableStackNote;
    private int frames;
    private long zeroBytes;

    // What links have found out, for the next link of an object that is kept. Two at once find the same.
    /** By section: whether it is known to have no relocation for a thread-local. */
    private boolean @Nullable [] lacksThreadLocals;

    private volatile @Nullable PackedNames packedNames;

    ElfObject(ElfSections sections) {
        this.sections = sections;
        types = ElfFormat.machineOf(sections.file());
        roles = sections.roles;
        relocations = sections.relocationSections;
        roles[0] = SectionRole.NONE;
        int symbolTable = 0;
        int extendedIndexes = 0;
        for (int section = 1; section < roles.length; section++) {
            roles[section] = SectionRole.NONE;
            sections.hasLinkOrder |= (sections.flags(section) & Elf.SHF_LINK_ORDER) != 0;
            switch (sections.type(section)) {
                case Elf.SHT_SYMTAB -> symbolTable = section;
                case Elf.SHT_SYMTAB_SHNDX -> extendedIndexes = section;
                case Elf.SHT_GROUP -> hasGroups = true;
                case Elf.SHT_RELA, Elf.SHT_REL, Elf.SHT_CREL -> noteRelocations(section);
                case Elf.SHT_LLVM_DEPENDENT_LIBRARIES -> dependentLibraries = withStrings(dependentLibraries, section);
                case Elf.SHT_LLVM_LINKER_OPTIONS -> linkerOptions = withStrings(linkerOptions, section);
                default -> noteContents(section);
            }
        }
        symbols = symbolTable == 0
                ? new ElfSymbols(NO_BYTES, NO_BYTES, roles.length)
                : ElfSymbols.read(sections, symbolTable, extendedIndexes);
        firstGlobal = symbolTable == 0 ? 0 : sections.info(symbolTable);
        if (firstGlobal < 0 || firstGlobal > symbols.count()) {
            throw sections.malformed(symbolTable, "it has more local symbols than symbols");
        }
        checkRelocations();
        declarations = new Declarations(this);
    }

    private List<String> withStrings(List<String> earlier, int section) {
        List<String> all = earlier.isEmpty() ? new ArrayList<>() : earlier;
        ByteBuffer strings = sections.contents(section);
        sections.budget.spend(strings.limit());
        for (int at = 0, end; at < strings.limit(); at = end + 1) {
            end = NameList.indexOf(strings, at, strings.limit(), 0);
            if (end < 0) {
                throw sections.malformed(section, "its last string has no end");
            }
            all.add(NameList.decode(strings, at, end - at));
        }
        return all;
    }

    private void noteRelocations(int section) {
        int target = sections.info(section);
        if (target <= 0 || target >= roles.length || relocations[target] != 0) {
            throw sections.malformed(section, "it relocates a section that does not exist, or is relocated already");
        }
        relocations[target] = section;
    }

    private void noteContents(int section) {
        SectionRole role = SectionRoles.of(sections, section);
        roles[section] = role;
        hasInitializer |= role.runsAtStartOrExit() && sections.size(section) > 0;
        hasFragments |= role == SectionRole.INIT_FRAGMENT || role == SectionRole.FINI_FRAGMENT;
        hasEnumerated |= role == SectionRole.ENUMERATED;
        hasThreadLocals |= role.isThreadLocal();
        if (role == SectionRole.NONE) {
            boolean executable = (sections.flags(section) & Elf.SHF_EXECINSTR) != 0;
            executableStackNote =
                    executable && sections.nameIs(section, ".note.GNU-stack") ? section : executableStackNote;
            hasDebugSections |= sections.nameStartsWith(section, ".debug_");
        }
        if (role == SectionRole.ZEROS) {
            zeroBytes = Math.min(zeroBytes + sections.size(section), Long.MAX_VALUE / 4);
        } else if (role.runsAtStartOrExit() && role.joinsOutputSection() && sections.size(section) % Long.BYTES != 0) {
            throw sections.malformed(section, "its size is not that of an array of pointers");
        }
    }

    private void checkRelocations() {
        for (int target = 1; target < roles.length; target++) {
            int section = relocations[target];
            if (section == 0 || roles[target] == SectionRole.NONE) {
                continue;
            }
            sections.checkIsInFile(section);
            sections.budget.spend(sections.size(section));
            if (sections.type(section) == Elf.SHT_REL) {
                throw sections.error(
                        Problem.Kind.UNSUPPORTED,
                        section,
                        types.machine().name() + " has no relocations without addends");
            } else if (sections.type(target) == Elf.SHT_NOBITS && sections.size(section) > 0) {
                throw sections.malformed(section, "it relocates a section that has no contents");
            } else if (sections.type(section) == Elf.SHT_CREL) {
                sections.setDecodedRelocations(target, CompactRelocations.decode(sections, section));
            } else if (sections.size(section) % Elf.RELA_SIZE != 0) {
                throw sections.malformed(section, "its size is not that of a table of relocations");
            }
            frames += roles[target] == SectionRole.EH_FRAME ? sections.relocationCount(target) : 0;
        }
    }

    @Override
    public ByteBuffer file() {
        return sections.file();
    }

    @Override
    public ElfSections sections() {
        return sections;
    }

    @Override
    public ElfSymbols table() {
        return symbols;
    }

    int firstGlobal() {
        return firstGlobal;
    }

    /** The entry of the helper that finds thread-locals with no fixed offset, or -1. */
    public int tlsHelperEntry() {
        return declarations.tlsHelperEntry();
    }

    @Override
    public Machine machine() {
        return types.machine();
    }

    @Override
    public ElfMachine relocationTypes() {
        return types;
    }

    @Override
    public boolean hasCommons() {
        return declarations.hasCommons();
    }

    @Override
    public boolean hasIndirectFunctions() {
        return declarations.hasIndirectFunctions();
    }

    @Override
    public Bound boundOf(int entry) {
        String name = declarations.list().names().get(entry);
        boolean start = name.startsWith(Declarations.START_PREFIX);
        return new Bound(
                name.substring((start ? Declarations.START_PREFIX : Declarations.STOP_PREFIX).length()), start);
    }

    /** Each function that has unwind information has a relocation there. */
    @Override
    public int frames() {
        return frames;
    }

    @Override
    public long zeroBytes() {
        return zeroBytes + declarations.commonBytes();
    }

    @Override
    public boolean usesThreadLocals() {
        return hasThreadLocals || declarations.mentionsThreadLocals();
    }

    /** Whether any of a loaded section's relocations is for a thread-local. */
    public boolean relocatesThreadLocals(int section) {
        boolean[] lacks = lacksThreadLocals;
        lacks = lacks == null ? new boolean[roles.length] : lacks;
        lacksThreadLocals = lacks;
        ByteBuffer table = lacks[section] ? NO_BYTES : sections.relocationTable(section);
        for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
            if (types.isThreadLocal(table.getInt(row + 8))) {
                return true;
            }
        }
        lacks[section] = true;
        return false;
    }

    /** Whether it has a piece of {@code .init} or {@code .fini}. */
    public boolean hasFragments() {
        return hasFragments;
    }

    /** The names of these symbols, after that of the input. */
    public PackedNames packNames(Origin input, int[] listed) {
        PackedNames packed = packedNames;
        if (packed == null || !packed.areOf(input, listed)) {
            packed = new PackedNames(input, this, listed);
            packedNames = packed;
        }
        return packed;
    }

    /** Refuses what only a process that is started for the object can give it. */
    public void checkCanJoinProcess() {
        if (needsExecutableStack()) {
            throw sections.error(
                    Problem.Kind.UNSUPPORTED,
                    executableStackNote,
                    "needs an executable stack, which the threads of a running process do not have",
                    "hint: pass no pointer to a nested function, or assemble with --noexecstack");
        } else if (hasInitializer) {
            declarations.refuseSanitizers();
        }
    }

    public boolean needsExecutableStack() {
        return executableStackNote != 0;
    }

    public boolean hasDebugSections() {
        return hasDebugSections;
    }

    /** The most that its thread-locals take of a block. */
    public long threadLocalBytes() {
        long bytes = 0;
        for (int section = 1; hasThreadLocals && section < roles.length; section++) {
            bytes += roles[section].isThreadLocal() ? sections.size(section) + sections.alignment(section) : 0;
        }
        return bytes;
    }

    boolean hasThreadLocalSections() {
        return hasThreadLocals;
    }

    boolean hasComdats() {
        return hasGroups;
    }

    boolean hasEnumeratedSections() {
        return hasEnumerated;
    }

    @Override
    public boolean canBeShared() {
        return true;
    }

    @Override
    public String format() {
        return Elf.FORMAT;
    }

    @Override
    public SymbolList symbols() {
        return declarations.list();
    }

    @Override
    public boolean hasInitializer() {
        return hasInitializer || declarations.hasIndirectFunctions();
    }

    /** Code that is not position-independent decides where its whole library lies. */
    @Override
    public boolean needsEarlyLink() {
        return hasAbsoluteFields() || ObjectFile.super.needsEarlyLink();
    }

    /** Whether some field has only 32 bits for a whole address. Reads every relocation. */
    public boolean hasAbsoluteFields() {
        for (int section = 1; section < roles.length; section++) {
            ByteBuffer table = roles[section] == SectionRole.NONE ? NO_BYTES : sections.relocationTable(section);
            for (int row = 0; row < table.limit(); row += Elf.RELA_SIZE) {
                if (types.needsLowAddress(table.getInt(row + 8))) {
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    public boolean isEager() {
        return hasInitializer() || hasEnumerated;
    }

    @Override
    public List<String> dependentLibraries() {
        return dependentLibraries;
    }

    @Override
    public List<String> linkerOptions() {
        return linkerOptions;
    }

    @Override
    public Description describe() {
        List<String> initializers = new ArrayList<>();
        for (int section = 1; section < roles.length; section++) {
            if (roles[section].runsAtStartOrExit() && sections.size(section) > 0) {
                initializers.add(sections.name(section));
            }
        }
        if (declarations.hasIndirectFunctions()) {
            initializers.add(IrDefinitions.INDIRECT_FUNCTIONS);
        }
        return new Description("ELF object", machine().name(), initializers);
    }

    @Override
    public boolean definesLocally(String name) {
        return symbols.hasLocal(name);
    }
}
