package dev.tenon.platform.coff.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.object.NamePrefix;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** An object's table of sections. */
public final class CoffSections implements Sections {
    // The outputs of nearly all sections.
    private static final NamePrefix TEXT = NamePrefix.of(".text");
    private static final NamePrefix DATA = NamePrefix.of(".data");
    private static final NamePrefix BSS = NamePrefix.of(".bss");
    private static final NamePrefix RDATA = NamePrefix.of(".rdata");
    private static final NamePrefix XDATA = NamePrefix.of(".xdata");
    private static final NamePrefix PDATA = NamePrefix.of(".pdata");
    private static final NamePrefix DEBUG = NamePrefix.of(".debug");
    private static final NamePrefix MANGLED = NamePrefix.of("_Z");
    private static final int DEFAULT_ALIGNMENT = 16;
    private static final String BASE_64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    // Where the fields of a row lie.
    private static final int SIZE_OF_RAW_DATA = 16;
    private static final int POINTER_TO_RELOCATIONS = 24;
    private static final int NUMBER_OF_RELOCATIONS = 32;

    // The words that are kept of a row.
    private static final int SIZE = 0;
    private static final int OFFSET = 1;
    private static final int FLAGS = 2;
    private static final int ROW_WORDS = 3;

    /** In place of a flag that the format reserves. */
    private static final int HAS_RELOCATIONS = 1;

    // The bits of a section's traits.
    private static final int UNWIND_TABLE = 1;
    private static final int HAS_SUFFIX = 2;
    private static final int ONE_CONSTANT = 4;
    private static final int FUNCTION_TABLE = 8;

    private final CoffHeader header;
    private final ByteBuffer file;
    /** What every step of a link reads. With a section for each string, the whole table would crowd the cache. */
    private final int[] words;

    private final SectionRole[] roles;
    private final byte[] traits;
    final Comdats comdats;
    private final List<Integer> directives;
    private final OutputRules rules;

    // Of the input, whatever rules it comes under.
    private boolean hasImportTables;
    private boolean hasSuffixes;
    private boolean hasGathered;
    private long zeroBytes;

    CoffSections(CoffHeader header) {
        this.header = header;
        this.file = header.file;
        words = new int[header.sectionCount * ROW_WORDS];
        roles = new SectionRole[header.sectionCount + 1];
        traits = new byte[roles.length];
        directives = new ArrayList<>(0);
        rules = OutputRules.NONE;
        roles[0] = SectionRole.NONE;
        int allFlags = 0;
        for (int section = 1; section < roles.length; section++) {
            readRow(section);
            SectionRole role = classify(section);
            roles[section] = role;
            allFlags |= flags(section);
            if (role != SectionRole.NONE) {
                check(section, role);
                zeroBytes += role == SectionRole.ZEROS ? size(section) : 0;
                hasSuffixes |= traits[section] == HAS_SUFFIX;
                hasGathered |= role.joinsOutputSection();
            }
        }
        comdats = new Comdats(header, (allFlags & Coff.SCN_LNK_COMDAT) != 0);
    }

    private CoffSections(CoffSections input, OutputRules rules) {
        header = input.header;
        file = input.file;
        words = input.words;
        comdats = input.comdats;
        traits = input.traits;
        directives = input.directives;
        hasImportTables = input.hasImportTables;
        hasSuffixes = input.hasSuffixes;
        hasGathered = input.hasGathered;
        zeroBytes = input.zeroBytes;
        this.rules = rules;
        roles = input.roles.clone();
        for (int section = 1; section < roles.length; section++) {
            if (roles[section] != SectionRole.NONE) {
                roles[section] = rules.roleOf(this, section, roles[section]);
            }
        }
    }

    /** The same sections, where these rules put them. */
    public CoffSections under(OutputRules chosen) {
        return new CoffSections(this, chosen);
    }

    private int row(int section) {
        return header.sectionTable + (section - 1) * Coff.SECTION_SIZE;
    }

    private void readRow(int section) {
        long place = file.getLong(row(section) + SIZE_OF_RAW_DATA); // and PointerToRawData
        long tail = file.getLong(row(section) + NUMBER_OF_RELOCATIONS); // to Characteristics
        int at = (section - 1) * ROW_WORDS;
        boolean relocated = (short) tail != 0 && (int) place != 0;
        words[at + SIZE] = (int) place;
        words[at + OFFSET] = (int) (place >>> Integer.SIZE);
        words[at + FLAGS] = ((int) (tail >>> Integer.SIZE) & ~HAS_RELOCATIONS) | (relocated ? HAS_RELOCATIONS : 0);
    }

    private int relocationTable(int section) {
        return file.getInt(row(section) + POINTER_TO_RELOCATIONS);
    }

    private int word(int section, int field) {
        return words[(section - 1) * ROW_WORDS + field];
    }

    int flags(int section) {
        return word(section, FLAGS);
    }

    private SectionRole classify(int section) {
        long word = file.getLong(row(section));
        if ((byte) word == '/') {
            int at = nameAt(section);
            word = at <= file.limit() - Long.BYTES ? file.getLong(at) : 0;
        }
        int flags = flags(section);
        if ((flags & (Coff.SCN_LNK_INFO | Coff.SCN_LNK_REMOVE)) == 0) {
            if (isOutput(word, RDATA, section)
                    || isOutput(word, TEXT, section)
                    || isOutput(word, DATA, section)
                    || isOutput(word, BSS, section)) {
                return memoryOf(flags, hasContents(section));
            } else if (isOutput(word, XDATA, section) || isOutput(word, PDATA, section)) {
                traits[section] = (byte) (isOutput(word, PDATA, section) ? FUNCTION_TABLE : UNWIND_TABLE);
                return SectionRole.CONSTANTS;
            }
        }
        if (isOutput(word, DEBUG, section)) {
            return SectionRole.NONE;
        }
        String name = name(section);
        header.budget.spend(name.length());
        hasImportTables |= name.equals(".idata$5");
        if (name.equals(".drectve")) {
            directives.add(section);
        } else if (name.startsWith(".gcc_except_table")) {
            traits[section] = UNWIND_TABLE;
            return SectionRole.CONSTANTS;
        }
        return (flags & (Coff.SCN_LNK_INFO | Coff.SCN_LNK_REMOVE)) != 0
                ? SectionRole.NONE
                : SectionRoles.ofSpecial(name);
    }

    private boolean isOutput(long word, NamePrefix output, int section) {
        int next = output.letterAfter(word);
        if (!output.matches(word) || (next != 0 && next != '$' && next != '.')) {
            return false;
        }
        traits[section] = (byte) (next == '$' ? HAS_SUFFIX : 0);
        return true;
    }

    static SectionRole memoryOf(int flags, boolean hasContents) {
        if ((flags & Coff.SCN_MEM_EXECUTE) != 0) {
            return SectionRole.CODE;
        }
        return !hasContents
                ? SectionRole.ZEROS
                : (flags & Coff.SCN_MEM_WRITE) != 0 ? SectionRole.DATA : SectionRole.CONSTANTS;
    }

    private void check(int section, SectionRole role) {
        int flags = flags(section);
        if ((flags >>> Coff.SCN_ALIGN_SHIFT & 15) == 15) {
            throw malformed(section, "the section's alignment is impossible");
        }
        if (hasContents(section)) {
            checkContents(section);
            header.budget.spend(size(section));
        } else if (size(section) > 0
                && (role.runsAtStartOrExit() || (flags & Coff.SCN_MEM_EXECUTE) != 0 || hasRelocations(section))) {
            throw malformed(section, "it has no contents, but is code, has relocations or lists functions");
        }
        checkProtection(section, flags);
        if (role.runsAtStartOrExit() && size(section) % Long.BYTES != 0) {
            throw malformed(section, "its size is not that of an array of pointers");
        }
        if (hasRelocations(section)) {
            checkRelocations(section);
        }
    }

    private void checkRelocations(int section) {
        if (!header.holds(relocationTable(section), 1, Coff.RELOCATION_SIZE)
                || !header.holds(firstRelocation(section), relocationCount(section), Coff.RELOCATION_SIZE)) {
            throw malformed(section, "its relocations are past the end of the file, which is truncated or corrupt");
        }
        header.budget.spend((long) relocationCount(section) * Coff.RELOCATION_SIZE);
    }

    void checkProtection(int section, int flags) {
        if ((flags & Coff.SCN_MEM_EXECUTE) != 0 && (flags & Coff.SCN_MEM_WRITE) != 0 && size(section) > 0) {
            throw error(
                    Problem.Kind.UNSUPPORTED,
                    section,
                    "the section is writable and executable, and no page may be both");
        }
    }

    private void checkContents(int section) {
        if (!header.holds(offset(section), (int) size(section), 1)) {
            throw malformed(section, "the section is past the end of the file, which is truncated or corrupt");
        }
    }

    /** The bytes of any section, loaded or not. */
    ByteBuffer contents(int section) {
        if (!hasContents(section)) {
            return file.slice(0, 0);
        }
        checkContents(section);
        return file.slice(offset(section), (int) size(section)).order(file.order());
    }

    /** The text of all its {@code .drectve} sections. */
    String directives() {
        if (directives.isEmpty()) {
            return "";
        }
        StringBuilder text = new StringBuilder();
        for (int section : directives) {
            ByteBuffer bytes = contents(section);
            header.budget.spend(bytes.limit());
            text.append(NameList.decode(bytes, 0, bytes.limit())).append(' ');
        }
        return text.toString();
    }

    /** A long name is "/" and its offset in decimal, or "//" and that in base 64. */
    private int nameAt(int section) {
        int at = row(section);
        if (file.get(at) != '/') {
            return at;
        }
        boolean decimal = file.get(at + 1) != '/';
        long offset = 0;
        for (int i = decimal ? 1 : 2; i < Coff.SHORT_NAME_SIZE && file.get(at + i) != 0; i++) {
            int digit = decimal ? Character.digit(file.get(at + i), 10) : BASE_64.indexOf(file.get(at + i));
            offset = digit < 0 || offset < 0 ? -1 : offset * (decimal ? 10 : 64) + digit;
        }
        int found = header.longNameAt(offset);
        if (found < 0) {
            throw origin().malformed("the name of section " + section + " is outside the table of names");
        }
        return found;
    }

    boolean hasSuffixes() {
        return hasSuffixes;
    }

    boolean hasGathered() {
        return hasGathered;
    }

    long zeroBytes() {
        return zeroBytes;
    }

    boolean hasImportTables() {
        return hasImportTables;
    }

    /** Whether it is a piece of a standard output whose place there may matter to the program. */
    boolean mayBeOrdered(int section) {
        return traits[section] == HAS_SUFFIX
                && roles[section] != SectionRole.NONE
                && !(isComdat(section) && (isCode(section) || isNamedForCxx(section)));
    }

    /** MinGW's compilers name each of C++'s many COMDATs after its symbol. */
    private boolean isNamedForCxx(int section) {
        int at = nameAt(section);
        long suffix = NameList.wordAt(file, NameList.indexOf(file, at, file.limit(), '$') + 1);
        return MANGLED.matches(suffix) || PrivateNames.VARIABLE_POINTER.matches(suffix);
    }

    void gather(int section) {
        zeroBytes -= roles[section] == SectionRole.ZEROS ? size(section) : 0;
        roles[section] = SectionRole.ENUMERATED;
        hasGathered = true;
    }

    /** MSVC keeps the descriptions of thrown types among the tables, under global names. */
    void noteHasGlobal(int section) {
        traits[section] &= ~UNWIND_TABLE;
    }

    void noteConstant(int section) {
        traits[section] = ONE_CONSTANT;
    }

    /** Whether only Windows' unwinder reads it. */
    public boolean isUnwindTable(int section) {
        return traits[section] == UNWIND_TABLE || isFunctionTable(section);
    }

    /** Whether it is a piece of {@code .pdata}, which lists functions for the unwinder. A pass's own section is not. */
    public boolean isFunctionTable(int section) {
        return section < traits.length && traits[section] == FUNCTION_TABLE;
    }

    boolean isComdat(int section) {
        return (flags(section) & Coff.SCN_LNK_COMDAT) != 0;
    }

    public boolean isLoadedCode(int section) {
        return roles[section] != SectionRole.NONE && isCode(section) && hasContents(section);
    }

    boolean isCode(int section) {
        return (flags(section) & Coff.SCN_MEM_EXECUTE) != 0;
    }

    /** Where the count does not fit its field, the first row holds it. */
    private boolean hasManyRelocations(int section) {
        return (flags(section) & Coff.SCN_LNK_NRELOC_OVFL) != 0
                && file.getShort(row(section) + NUMBER_OF_RELOCATIONS) == -1;
    }

    /** The position in the file of a loaded section's relocations. */
    public int firstRelocation(int section) {
        return relocationTable(section) + (hasManyRelocations(section) ? Coff.RELOCATION_SIZE : 0);
    }

    public int relocationCount(int section) {
        return hasManyRelocations(section)
                ? file.getInt(relocationTable(section)) - 1
                : file.getChar(row(section) + NUMBER_OF_RELOCATIONS);
    }

    /** Decodes the row at this position. An addend lies in its field; a distance counts from the instruction's end. */
    public Relocation relocationAt(int section, int row) {
        long offset = Integer.toUnsignedLong(file.getInt(row)); // VirtualAddress
        int type = Short.toUnsignedInt(file.getShort(row + 8));
        int width = X86Types.ALL.width(type);
        int at = offset(section) + (int) offset;
        long addend = switch (offset <= size(section) - width ? width : 0) {
            case Long.BYTES -> file.getLong(at);
            case Integer.BYTES -> file.getInt(at);
            case Short.BYTES -> file.getShort(at);
            case Byte.BYTES -> file.get(at) & X86Types.SECREL7_MASK;
            default -> 0;
        };
        return new Relocation(offset, type, file.getInt(row + 4), addend);
    }

    @Override
    public Origin origin() {
        return header.origin;
    }

    @Override
    public int count() {
        return roles.length;
    }

    @Override
    public String name(int section) {
        return header.nameAt(nameAt(section));
    }

    @Override
    public SectionRole role(int section) {
        return roles[section];
    }

    @Override
    public long size(int section) {
        return Integer.toUnsignedLong(word(section, SIZE));
    }

    @Override
    public long alignment(int section) {
        int flags = flags(section);
        int power = flags >>> Coff.SCN_ALIGN_SHIFT & 15;
        return (flags & Coff.SCN_TYPE_NO_PAD) != 0 ? 1 : power == 0 ? DEFAULT_ALIGNMENT : 1L << (power - 1);
    }

    @Override
    public boolean hasContents(int section) {
        return offset(section) != 0 && (flags(section) & Coff.SCN_CNT_UNINITIALIZED_DATA) == 0;
    }

    @Override
    public ByteBuffer file(int section) {
        return file;
    }

    @Override
    public int offset(int section) {
        return word(section, OFFSET);
    }

    @Override
    public boolean hasTies() {
        return comdats.tiesAny();
    }

    @Override
    public int comdatOf(int section) {
        return comdats.comdatOf(section);
    }

    @Override
    public int described(int section) {
        return comdats.parentOf(section);
    }

    /** Native linkers leave out nothing but COMDATs. */
    @Override
    public boolean isRetained(int section) {
        return !isComdat(section) && traits[section] != UNWIND_TABLE;
    }

    @Override
    public boolean isUnwindData(int section) {
        return isFunctionTable(section);
    }

    @Override
    public long constantWidth(int section) {
        return traits[section] == ONE_CONSTANT && hasContents(section) ? size(section) : 0;
    }

    @Override
    public boolean holdsStrings(int section) {
        return false;
    }

    @Override
    public Placement placement(int section) {
        return rules.gatheringOf(name(section), flags(section), roles[section]);
    }

    @Override
    public boolean hasRelocations(int section) {
        return (flags(section) & HAS_RELOCATIONS) != 0;
    }

    @Override
    public List<Relocation> relocations(int section) {
        List<Relocation> all = new ArrayList<>();
        int count = hasRelocations(section) ? relocationCount(section) : 0;
        for (int i = 0; i < count; i++) {
            all.add(relocationAt(section, firstRelocation(section) + i * Coff.RELOCATION_SIZE));
        }
        return all;
    }
}
