package dev.tenon.platform.elf.read;

import dev.tenon.core.link.NameList;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table of {@code Elf64_Sym}. Like the section headers, it is copied into an array. */
public final class ElfSymbols implements Symbols {

    static final int ROW = 24;
    private static final int WORDS = ROW / Long.BYTES;
    private static final int FUNCTION_TYPES = 1 << Elf.STT_FUNC | 1 << Elf.STT_GNU_IFUNC;

    private final long[] words;
    private final ByteBuffer strings;
    private final @Nullable ByteBuffer extendedIndexes;
    private final int sectionCount;

    boolean hasVersions;

    // Of an object: its globals follow its locals, and have entries in a row.
    private int firstGlobal;
    private int firstEntry;
    /** The symbols behind the entries that come after those. */
    private List<Integer> secondNames = List.of();

    /** The strings must end with a zero. */
    ElfSymbols(ByteBuffer rows, ByteBuffer strings, int sectionCount) {
        this(Words.of(rows, rows.limit() / ROW * WORDS), strings, null, sectionCount);
    }

    private ElfSymbols(long[] words, ByteBuffer strings, @Nullable ByteBuffer extendedIndexes, int sectionCount) {
        this.words = words;
        this.strings = strings;
        this.extendedIndexes = extendedIndexes;
        this.sectionCount = sectionCount;
    }

    /** Opens a symbol table, given its section and that of its extended indexes, or 0. */
    static ElfSymbols read(ElfSections sections, int table, int extendedIndexes) {
        int names = sections.link(table);
        if (names <= 0 || names >= sections.count() || sections.type(names) != Elf.SHT_STRTAB) {
            throw sections.malformed(table, "it has no table of names");
        }
        ByteBuffer strings = sections.contents(names);
        if (!sections.endsWithZero(names) || sections.entrySize(table) != ROW) {
            throw sections.malformed(table, "the symbol table or its names are corrupt");
        }
        ByteBuffer extended = extendedIndexes == 0 ? null : sections.contents(extendedIndexes);
        sections.checkIsInFile(table);
        long[] words = sections.wordsAt(sections.offset(table), (int) sections.size(table) / ROW * WORDS);
        return new ElfSymbols(words, strings, extended, sections.count());
    }

    boolean hasLocal(String name) {
        for (int symbol = 1; symbol < count(); symbol++) {
            if (binding(symbol) == Elf.STB_LOCAL
                    && kind(symbol) != 0
                    && name(symbol).equals(name)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public int count() {
        return words.length / WORDS;
    }

    public ByteBuffer strings() {
        return strings;
    }

    /** Whether the name of any of an object's globals has an {@code @}. */
    public boolean hasVersions() {
        return hasVersions;
    }

    /** The offset of the name, or -1 if that is outside the strings. */
    public int nameAt(int symbol) {
        int offset = (int) words[symbol * WORDS]; // st_name
        return offset < 0 || offset >= strings.limit() ? -1 : offset;
    }

    public int nameLength(int nameAt) {
        return NameList.indexOf(strings, nameAt, strings.limit(), 0) - nameAt;
    }

    @Override
    public String name(int symbol) {
        int at = nameAt(symbol);
        return at < 0 ? "" : NameList.decode(strings, at, nameLength(at));
    }

    /** With no branch, since the kinds of symbols follow no pattern. */
    @Override
    public int findFunctions(int[] found) {
        int count = 0;
        for (int symbol = 0; symbol < count(); symbol++) {
            int types = symbol < firstGlobal ? FUNCTION_TYPES : -1;
            int isDefined = -(int) (words[symbol * WORDS] >>> 48) >>> 31; // st_shndx
            found[count] = symbol;
            count += (types >>> type(symbol)) & isDefined;
        }
        return count;
    }

    @Override
    public long nameHead(int symbol) {
        int from = nameAt(symbol);
        return from < 0 ? 0 : NameList.wordAt(strings, from);
    }

    @Override
    public int copyName(int symbol, int most, ByteBuffer to, int at) {
        int from = nameAt(symbol);
        return from < 0 ? 0 : NameList.copy(strings, from, most, to, at);
    }

    public int binding(int symbol) {
        return ((int) (words[symbol * WORDS] >>> 32) & 0xff) >>> 4; // st_info
    }

    public int type(int symbol) {
        return (int) (words[symbol * WORDS] >>> 32) & 0xf; // st_info
    }

    boolean isHidden(int symbol) {
        int visibility = (int) (words[symbol * WORDS] >>> 40) & 3; // st_other
        return visibility == Elf.STV_HIDDEN || visibility == Elf.STV_INTERNAL;
    }

    boolean hasDefaultVisibility(int symbol) {
        return ((int) (words[symbol * WORDS] >>> 40) & 3) == 0; // st_other
    }

    @Override
    public int section(int symbol) {
        int index = (int) (words[symbol * WORDS] >>> 48); // st_shndx
        if (index >= Elf.SHN_LORESERVE) {
            return specialSection(symbol, index);
        }
        return index < sectionCount ? index : INVALID;
    }

    private int specialSection(int symbol, int index) {
        if (index == Elf.SHN_XINDEX && extendedIndexes != null && symbol < extendedIndexes.limit() / Integer.BYTES) {
            int extended = extendedIndexes.getInt(symbol * Integer.BYTES);
            return extended > 0 && extended < sectionCount ? extended : INVALID;
        }
        return switch (index) {
            case Elf.SHN_ABS -> ABSOLUTE;
            case Elf.SHN_COMMON -> COMMON;
            case Elf.SHN_X86_64_LCOMMON -> LARGE_COMMON;
            default -> INVALID;
        };
    }

    @Override
    public long value(int symbol) {
        return words[symbol * WORDS + 1]; // st_value
    }

    @Override
    public long size(int symbol) {
        return words[symbol * WORDS + 2]; // st_size
    }

    @Override
    public int kind(int symbol) {
        return switch (type(symbol)) {
            case Elf.STT_FUNC, Elf.STT_GNU_IFUNC -> SymbolList.FUNCTION;
            case Elf.STT_OBJECT, Elf.STT_COMMON -> SymbolList.DATA;
            case Elf.STT_TLS -> SymbolList.THREAD_LOCAL;
            default -> 0;
        };
    }

    void setEntries(int firstGlobal, int firstEntry, List<Integer> secondNames) {
        this.firstGlobal = firstGlobal;
        this.firstEntry = firstEntry;
        this.secondNames = secondNames;
    }

    @Override
    public int entryOf(int symbol) {
        return symbol < firstGlobal ? -1 : firstEntry + symbol - firstGlobal;
    }

    @Override
    public int symbolOf(int entry) {
        int symbol = entry - firstEntry + firstGlobal;
        if (symbol >= count()) {
            return symbol - count() < secondNames.size() ? secondNames.get(symbol - count()) : -1;
        }
        return entry < firstEntry ? -1 : symbol;
    }

    @Override
    public boolean isSection(int symbol) {
        return type(symbol) == Elf.STT_SECTION;
    }

    @Override
    public boolean isIndirect(int symbol) {
        return type(symbol) == Elf.STT_GNU_IFUNC;
    }

    boolean isProtected(int symbol) {
        return !hasDefaultVisibility(symbol) && !isHidden(symbol);
    }
}
