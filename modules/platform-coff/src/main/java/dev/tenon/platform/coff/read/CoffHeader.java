package dev.tenon.platform.coff.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Budget;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;

/** Where an object's tables lie, all of which are within its file. A big object has 32-bit section numbers. */
final class CoffHeader {
    /** Begins a big object, a member of an import library, or MSVC's intermediate code. */
    static final int EXTENDED_MAGIC = 0xffff0000;

    private static final int BIG_HEADER_SIZE = 56;
    private static final long BIG_CLASS_ID = 0x4ba9baeed1baa1c7L;

    final ByteBuffer file;
    final Origin origin;
    final boolean big;
    final int timeStamp;
    final int sectionTable;
    final int sectionCount;
    final int symbolTable;
    final int symbolCount;
    final int symbolSize;
    /** For reading the object, and nothing later. */
    final Budget budget;

    private final int strings;
    private final int stringsEnd;

    CoffHeader(ByteBuffer file, Origin origin) {
        this.file = file;
        this.origin = origin;
        budget = new Budget(origin, file.limit());
        big = file.getInt(0) == EXTENDED_MAGIC;
        if (big) {
            checkIsBigObject();
        }
        timeStamp = file.getInt(big ? 8 : 4); // TimeDateStamp
        sectionTable = big ? BIG_HEADER_SIZE : Coff.HEADER_SIZE + Short.toUnsignedInt(file.getShort(16));
        sectionCount = big ? file.getInt(44) : Short.toUnsignedInt(file.getShort(2)); // NumberOfSections
        symbolTable = file.getInt(big ? 48 : 8); // PointerToSymbolTable
        symbolCount = symbolTable == 0 ? 0 : file.getInt(big ? 52 : 12); // NumberOfSymbols
        symbolSize = big ? Coff.SYMBOL_SIZE + Short.BYTES : Coff.SYMBOL_SIZE;
        require(holds(sectionTable, sectionCount, Coff.SECTION_SIZE), "its table of sections");
        require(holds(symbolTable, symbolCount, symbolSize), "its table of symbols");
        strings = symbolTable + symbolCount * symbolSize;
        int size = symbolTable == 0 || strings == file.limit() ? 0 : stringsSize();
        require(holds(strings, size, 1), "its table of names");
        stringsEnd = strings + size;
        Prefetch.range(file, symbolTable, stringsEnd);
    }

    /** Whether a header has sections or symbols, and no optional header, which only an image has. */
    static boolean isPlausible(ByteBuffer head) {
        return head.limit() >= Coff.HEADER_SIZE
                && head.getShort(16) == 0
                && head.getInt(8) >= Coff.HEADER_SIZE + Coff.SECTION_SIZE * Short.toUnsignedInt(head.getShort(2));
    }

    private void checkIsBigObject() {
        require(file.limit() >= BIG_HEADER_SIZE, "its header");
        if (file.getShort(4) < 2 || file.getLong(12) != BIG_CLASS_ID) { // Version, ClassID
            throw origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "holds only MSVC's intermediate code, and no machine code",
                    "hint: compile without /GL");
        }
    }

    private int stringsSize() {
        require(holds(strings, 1, Integer.BYTES), "its table of names");
        return file.getInt(strings);
    }

    /** Whether this many rows, from an offset, lie in the file. Both numbers are unsigned. */
    boolean holds(int offset, int rows, int rowSize) {
        return Integer.toUnsignedLong(offset) + Integer.toUnsignedLong(rows) * rowSize <= file.limit();
    }

    private void require(boolean inFile, String what) {
        if (!inFile) {
            throw origin.malformed(what + " is past the end of the file, which is truncated or corrupt");
        }
    }

    /** The position in the file of a long name; -1 if the offset is outside the table of names. */
    int longNameAt(long offset) {
        return offset >= Integer.BYTES && offset < stringsEnd - strings ? strings + (int) offset : -1;
    }

    /** Where a name ends at the latest: with the table of long names, or with its field of eight bytes. */
    int nameLimit(int at) {
        return at >= strings && at < stringsEnd ? stringsEnd : at + Coff.SHORT_NAME_SIZE;
    }

    int nameLength(int at) {
        int limit = nameLimit(at);
        int end = NameList.indexOf(file, at, limit, 0);
        return (end < 0 ? limit : end) - at;
    }

    String nameAt(int at) {
        return NameList.decode(file, at, nameLength(at));
    }
}
