package dev.tenon.platform.coff.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Budget;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.SymbolList;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A DLL, of which a link needs only the names that it exports. They are read when they are first asked for. */
public final class DllExports implements Definitions {
    private static final int SIGNATURE_POINTER = 0x3c; // e_lfanew
    private static final int SIGNATURE = 0x4550; // "PE"
    private static final int IS_DLL = 0x2000;
    /** Where the optional header of a 64-bit image has its first data directory, that of the exports. */
    private static final int EXPORT_DIRECTORY = 112;

    private static final int DIRECTORY_SIZE = 40;

    private final Input input;
    private final ByteBuffer file;
    private @Nullable SymbolList exports;
    private int sectionTable;
    private int sectionCount;

    DllExports(Input input) {
        this.input = input;
        file = input.buffer();
    }

    /** Null if it is not a file. */
    public @Nullable Path path() {
        return input.path();
    }

    @Override
    public String format() {
        return Coff.FORMAT;
    }

    @Override
    public boolean isSharedLibrary() {
        return true;
    }

    @Override
    public Description describe() {
        return new Description("DLL", Coff.MACHINE, List.of());
    }

    @Override
    public synchronized SymbolList symbols() {
        exports = exports == null ? read() : exports;
        return exports;
    }

    private SymbolList read() {
        int signature = file.getInt(within(SIGNATURE_POINTER, Integer.BYTES));
        int header = within(signature, Integer.BYTES + Coff.HEADER_SIZE) + Integer.BYTES;
        if (file.getInt(signature) != SIGNATURE) {
            throw corrupt();
        } else if (Short.toUnsignedInt(file.getShort(header)) != Coff.FILE_MACHINE_AMD64) {
            throw input.origin().error(Problem.Kind.UNSUPPORTED, "is a DLL for another machine than x86-64");
        } else if ((file.getShort(header + 18) & IS_DLL) == 0) { // Characteristics
            throw input.origin().error(Problem.Kind.UNSUPPORTED, "is a Windows program, and not a DLL");
        }
        int optional = header + Coff.HEADER_SIZE;
        int optionalSize = Short.toUnsignedInt(file.getShort(header + 16)); // SizeOfOptionalHeader
        sectionCount = Short.toUnsignedInt(file.getShort(header + 2)); // NumberOfSections
        sectionTable = within((long) optional + optionalSize, (long) sectionCount * Coff.SECTION_SIZE);
        int directory = optionalSize < EXPORT_DIRECTORY + Long.BYTES ? 0 : file.getInt(optional + EXPORT_DIRECTORY);
        return directory == 0 ? new SymbolList() : namesIn(locate(directory, DIRECTORY_SIZE));
    }

    private SymbolList namesIn(int directory) {
        int count = file.getInt(directory + 24); // NumberOfNames
        if (count == 0) {
            return new SymbolList();
        }
        int addressCount = file.getInt(directory + 20); // NumberOfFunctions
        int addresses = locate(file.getInt(directory + 28), (long) addressCount * Integer.BYTES);
        int names = locate(file.getInt(directory + 32), (long) count * Integer.BYTES);
        int ordinals = locate(file.getInt(directory + 36), (long) count * Short.BYTES);
        SymbolList list = new SymbolList(file, count);
        Budget budget = new Budget(input.origin(), file.limit());
        for (int i = 0; i < count; i++) {
            int name = locate(file.getInt(names + i * Integer.BYTES), 1);
            int end = NameList.indexOf(file, name, file.limit(), 0);
            int ordinal = Short.toUnsignedInt(file.getShort(ordinals + i * Short.BYTES));
            if (end < 0 || ordinal >= addressCount) {
                throw corrupt();
            }
            int row = sectionHolding(file.getInt(addresses + ordinal * Integer.BYTES));
            boolean isCode = row >= 0 && (file.getInt(row + 36) & Coff.SCN_MEM_EXECUTE) != 0;
            budget.spend(end - name);
            list.add(name, end - name, SymbolList.SHARED | (isCode ? SymbolList.FUNCTION : 0), 0);
        }
        return list;
    }

    /** The position of its header, or -1. */
    private int sectionHolding(int address) {
        for (int i = 0, row = sectionTable; i < sectionCount; i++, row += Coff.SECTION_SIZE) {
            if (Integer.compareUnsigned(address - file.getInt(row + 12), file.getInt(row + 16)) < 0) {
                return row; // From its VirtualAddress, for SizeOfRawData.
            }
        }
        return -1;
    }

    /** The position in the file of so many bytes at a relative address. */
    private int locate(int address, long size) {
        int row = sectionHolding(address);
        return within(row < 0 ? -1 : (long) file.getInt(row + 20) + (address - file.getInt(row + 12)), size);
    }

    private int within(long position, long size) {
        if (position < 0 || size < 0 || position + size > file.limit()) {
            throw corrupt();
        }
        return (int) position;
    }

    private LinkException corrupt() {
        return input.origin().malformed("is a DLL or a Windows program, but is truncated or corrupt");
    }
}
