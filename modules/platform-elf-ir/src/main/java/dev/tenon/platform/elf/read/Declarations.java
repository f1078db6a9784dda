package dev.tenon.platform.elf.read;

import static dev.tenon.core.link.SymbolList.ALIGNMENT_SHIFT;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What an object tells the kernel. Its entries are its COMDAT groups, then its global symbols in order, then what the
 * linker adds: the second names of versioned symbols, the bounds of sections, and the helpers that it may need.
 */
final class Declarations {
    static final String START_PREFIX = "__start_";
    static final String STOP_PREFIX = "__stop_";

    private static final String TLS_HELPER = "__tenon_tls_offset";
    private static final String LINK_ONCE = ".gnu.linkonce.";
    private static final Map<String, String> SANITIZERS = Map.of(
            "__asan_init", "AddressSanitizer",
            "__hwasan_init", "HWAddressSanitizer",
            "__msan_init", "MemorySanitizer",
            "__tsan_init", "ThreadSanitizer");

    private final ElfObject object;
    private final ElfSections sections;
    private final ElfSymbols symbols;
    private final SymbolList list;

    private final int firstSymbolEntry;
    private final int firstAddedEntry;
    /** The symbol behind each of the first added entries. */
    private final List<Integer> secondNames = new ArrayList<>(0);

    private int tlsHelperEntry = -1;
    private boolean mentionsThreadLocals;
    private boolean hasIndirectFunctions;
    private boolean hasCommons;
    private long commonBytes;

    Declarations(ElfObject object) {
        this.object = object;
        sections = object.sections();
        symbols = object.table();
        list = new SymbolList(symbols.strings(), symbols.count() - object.firstGlobal());
        declareGroups();
        firstSymbolEntry = list.count();
        symbols.setEntries(object.firstGlobal(), firstSymbolEntry, secondNames);
        for (int symbol = object.firstGlobal(); symbol < symbols.count(); symbol++) {
            declare(symbol);
        }
        firstAddedEntry = list.count();
        for (int symbol : secondNames) {
            int first = symbols.entryOf(symbol);
            joinGroup(list.add(symbols.name(symbol).replace("@@", "@"), list.flags(first), list.size(first)), symbol);
        }
        if (object.hasEnumeratedSections()) {
            declareBoundaries();
        }
        if (mentionsThreadLocals || object.hasThreadLocalSections()) {
            tlsHelperEntry = list.add(TLS_HELPER, SymbolList.REFERENCE | SymbolList.IMPLIED, 0);
        }
        for (int symbol = 1; symbol < object.firstGlobal(); symbol++) {
            hasIndirectFunctions |= symbols.type(symbol) == Elf.STT_GNU_IFUNC;
        }
    }

    private void declareGroups() {
        for (int section = 1; section < sections.count(); section++) {
            if (object.hasComdats() && sections.type(section) == Elf.SHT_GROUP) {
                declareGroup(section);
            } else if (sections.role(section) != SectionRole.NONE
                    && sections.comdatOf(section) < 0
                    && sections.nameStartsWith(section, LINK_ONCE)) {
                sections.join(section, list.add(sections.name(section), SymbolList.COMDAT, 0));
            }
        }
    }

    private void declareGroup(int section) {
        ByteBuffer words = sections.contents(section);
        int signature = sections.info(section);
        if (words.limit() < Integer.BYTES || signature <= 0 || signature >= symbols.count()) {
            throw sections.malformed(section, "the group has no flags or no signature");
        }
        if ((words.getInt(0) & Elf.GRP_COMDAT) == 0) {
            return;
        }
        int nameAt = symbols.nameAt(signature);
        int entry = symbols.type(signature) == Elf.STT_SECTION && symbols.section(signature) > 0
                ? list.add(sections.name(symbols.section(signature)), SymbolList.COMDAT, 0)
                : list.add(checked(nameAt, signature), symbols.nameLength(nameAt), SymbolList.COMDAT, 0);
        sections.budget.spend((long) list.names().length(entry) + words.limit());
        for (int at = Integer.BYTES; at <= words.limit() - Integer.BYTES; at += Integer.BYTES) {
            int member = words.getInt(at);
            if (member <= 0 || member >= sections.count()) {
                throw sections.malformed(section, "the group lists section " + member + ", which does not exist");
            }
            sections.join(member, entry);
        }
    }

    private int checked(int nameAt, int symbol) {
        if (nameAt < 0) {
            throw sections.origin().malformed("the name of symbol " + symbol + " is outside the table of names");
        }
        return nameAt;
    }

    private void declare(int symbol) {
        int nameAt = checked(symbols.nameAt(symbol), symbol);
        int length = NameList.indexOfZeroOr(symbols.strings(), nameAt, '@') - nameAt;
        int mark = symbols.strings().get(nameAt + length) == 0 ? -1 : nameAt + length;
        if (mark >= 0) {
            symbols.hasVersions = true;
            length = symbols.nameLength(nameAt);
        }
        sections.budget.spend(length);
        int section = symbols.section(symbol);
        int flags = bindingOf(symbol, section) | symbols.kind(symbol);
        flags |= symbols.isHidden(symbol) ? SymbolList.HIDDEN : 0;
        mentionsThreadLocals |= (flags & SymbolList.THREAD_LOCAL) != 0;
        if (section != Symbols.UNDEFINED) {
            hasIndirectFunctions |= symbols.type(symbol) == Elf.STT_GNU_IFUNC;
            // "name@@version" is the default version, which a plain reference gets too.
            if (mark > nameAt && symbols.strings().get(mark + 1) == '@') {
                length = mark - nameAt;
                secondNames.add(symbol);
            }
        }
        joinGroup(list.add(nameAt, length, flags, symbols.size(symbol)), symbol);
    }

    private void joinGroup(int entry, int symbol) {
        int section = firstSymbolEntry == 0 ? 0 : symbols.section(symbol);
        if (section > 0 && sections.comdatOf(section) >= 0) {
            list.setComdat(entry, sections.comdatOf(section));
        }
    }

    private int bindingOf(int symbol, int section) {
        int binding = symbols.binding(symbol);
        if (section == Symbols.INVALID || binding == Elf.STB_LOCAL || !SectionRole.isValidSize(symbols.size(symbol))) {
            throw malformed(symbol, "has an impossible section, binding or size");
        }
        if (section == Symbols.UNDEFINED) {
            return binding == Elf.STB_WEAK ? SymbolList.WEAK_REFERENCE : SymbolList.REFERENCE;
        }
        if (section == Symbols.COMMON || section == Symbols.LARGE_COMMON) {
            return common(symbol, section);
        }
        boolean threadLocal = section > 0 && sections.role(section).isThreadLocal();
        if (threadLocal && Long.compareUnsigned(symbols.value(symbol), sections.size(section)) > 0) {
            throw malformed(symbol, "lies outside its section");
        }
        int extra = threadLocal ? SymbolList.THREAD_LOCAL : 0;
        extra |= binding == Elf.STB_GNU_UNIQUE || (section > 0 && sections.comdatOf(section) >= 0)
                ? SymbolList.VAGUE
                : 0;
        return extra | (binding == Elf.STB_WEAK || binding == Elf.STB_GNU_UNIQUE ? SymbolList.WEAK : SymbolList.STRONG);
    }

    private int common(int symbol, int section) {
        if (symbols.name(symbol).equals("__gnu_lto_slim")) {
            throw sections.origin()
                    .error(
                            Problem.Kind.UNSUPPORTED,
                            "holds only GCC's intermediate code, and no machine code",
                            "hint: compile without -flto, or add -ffat-lto-objects");
        }
        long alignment = Math.max(1, symbols.value(symbol));
        if (!SectionRole.isValidAlignment(alignment)) {
            throw malformed(symbol, "has an alignment that is " + SectionRole.INVALID_ALIGNMENT);
        }
        hasCommons = true;
        if (section == Symbols.COMMON) {
            commonBytes = Math.min(commonBytes + symbols.size(symbol), Long.MAX_VALUE / 4);
        }
        return SymbolList.COMMON | Long.numberOfTrailingZeros(alignment) << ALIGNMENT_SHIFT;
    }

    private void declareBoundaries() {
        Set<String> declared = new HashSet<>(0);
        for (int section = 1; section < sections.count(); section++) {
            String name = sections.role(section) == SectionRole.ENUMERATED ? sections.name(section) : null;
            if (name != null && declared.add(name)) {
                sections.budget.spend(name.length());
                list.add(START_PREFIX + name, SymbolList.START_STOP, 0);
                list.add(STOP_PREFIX + name, SymbolList.START_STOP, 0);
            }
        }
    }

    /** Their runtimes must be there before the process starts, to lay out its memory and replace its allocator. */
    void refuseSanitizers() {
        NameList names = list.names();
        for (int entry = firstSymbolEntry; entry < firstAddedEntry; entry++) {
            boolean likely =
                    names.length(entry) <= "__hwasan_init".length() && !SymbolList.isDefinition(list.flags(entry));
            String sanitizer = likely ? SANITIZERS.get(names.get(entry)) : null;
            if (sanitizer != null) {
                throw sections.origin()
                        .error(
                                Problem.Kind.UNSUPPORTED,
                                "was compiled for " + sanitizer + ", which cannot start in a running process",
                                "hint: compile without -fsanitize, or use 'tenon run' with no --lazy, --watch or --plugin");
            }
        }
    }

    private LinkException malformed(int symbol, String what) {
        String name = symbols.name(symbol);
        return new LinkException(
                List.of(sections.origin().problem(Problem.Kind.MALFORMED_INPUT, name, "symbol '" + name + "' " + what)),
                null);
    }

    SymbolList list() {
        return list;
    }

    /** The entry of the helper that finds thread-locals with no fixed offset. */
    int tlsHelperEntry() {
        return tlsHelperEntry;
    }

    boolean hasIndirectFunctions() {
        return hasIndirectFunctions;
    }

    boolean hasCommons() {
        return hasCommons;
    }

    boolean mentionsThreadLocals() {
        return mentionsThreadLocals;
    }

    long commonBytes() {
        return commonBytes;
    }
}
