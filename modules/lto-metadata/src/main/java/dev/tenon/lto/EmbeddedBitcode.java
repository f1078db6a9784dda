package dev.tenon.lto;

import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Finds the section in which {@code -fembed-bitcode} or {@code -ffat-lto-objects} put an object's bitcode. */
final class EmbeddedBitcode {
    private static final String SECTION = "the bitcode section";
    private static final String SECTION_TABLE = "the section table";
    private static final String LLVMBC = ".llvmbc\0";
    private static final String LLVM_LTO = ".llvm.lto\0";

    private static final int SHN_XINDEX = 0xffff;
    private static final long MH_MAGIC = 0xfeedfaceL;
    private static final long MH_MAGIC_64 = 0xfeedfacfL;
    private static final int LC_SEGMENT = 0x1;
    private static final int LC_SEGMENT_64 = 0x19;
    private static final long BIGOBJ_SIGNATURE = 0xffff0000L;
    private static final long BIGOBJ_CLASS_ID_START = 0x4ba9baeed1baa1c7L;

    private EmbeddedBitcode() {}

    static Bytes in(Bytes file) {
        Bytes section = findSection(file);
        if (section == null) {
            throw file.error(0, "the object has no embedded bitcode");
        }
        if (section.size() <= 1) {
            throw section.error(0, "the object has only a marker in place of its bitcode");
        }
        return section;
    }

    private static @Nullable Bytes findSection(Bytes file) {
        if (file.size() < 4) {
            throw file.error(0, "not bitcode: the file has only " + file.size() + " bytes");
        }
        long magic = file.u32(0);
        if (file.matches(0, "\177ELF")) {
            return inElf(file.withOrder(file.u8(5) == 2 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN)); // EI_DATA
        } else if (magic == MH_MAGIC || magic == MH_MAGIC_64) {
            return inMachO(file, magic == MH_MAGIC_64);
        } else if (magic == BIGOBJ_SIGNATURE && file.paddedWord(12) == BIGOBJ_CLASS_ID_START) {
            return inCoff(file, 56, file.u32(44), file.u32(48) + 20 * file.u32(52));
        } else if (isCoffMachine(file.u16(0))) {
            return inCoff(file, 20 + file.u16(16), file.u16(2), file.u32(8) + 18 * file.u32(12));
        }
        throw file.error(0, "neither bitcode nor an object: the magic number is 0x" + Long.toHexString(magic));
    }

    private static @Nullable Bytes inElf(Bytes file) {
        int word = file.u8(4) == 2 ? 8 : 4; // EI_CLASS
        int shOffset = 8 + 2 * word;
        int shSize = 8 + 3 * word;
        int shLink = 8 + 4 * word;
        int entrySize = 16 + 6 * word;
        long table = elfWord(file, 24 + 2 * word, word); // e_shoff
        if (table == 0) {
            return null;
        }
        file.check(table, entrySize, SECTION_TABLE);
        long count = file.u16(36 + 3 * word); // e_shnum
        long namesIndex = file.u16(38 + 3 * word); // e_shstrndx
        // Values that are too large for the header are kept in section 0.
        if (count == 0) {
            count = elfWord(file, table + shSize, word);
        }
        if (namesIndex == SHN_XINDEX) {
            namesIndex = file.u32(table + shLink);
        }
        long names = elfWord(file, table + namesIndex * entrySize + shOffset, word);
        for (long i = 0; i < count; i++) {
            long header = table + i * entrySize;
            long name = names + file.u32(header); // sh_name
            if (file.matches(name, LLVMBC) || file.matches(name, LLVM_LTO)) {
                return file.slice(
                        elfWord(file, header + shOffset, word), elfWord(file, header + shSize, word), SECTION);
            }
        }
        return null;
    }

    private static long elfWord(Bytes file, long offset, int size) {
        return size == 8 ? file.u64(offset) : file.u32(offset);
    }

    private static @Nullable Bytes inMachO(Bytes file, boolean is64) {
        long offset = is64 ? 32 : 28;
        for (long left = file.u32(16); left > 0; left--) { // ncmds
            Bytes command = file.slice(offset, file.u32(offset + 4), "a load command"); // cmdsize
            if (command.u32(0) == (is64 ? LC_SEGMENT_64 : LC_SEGMENT)) {
                Bytes section = inMachOSegment(file, command, is64);
                if (section != null) {
                    return section;
                }
            }
            offset += command.size();
        }
        return null;
    }

    private static @Nullable Bytes inMachOSegment(Bytes file, Bytes segment, boolean is64) {
        int entrySize = is64 ? 80 : 68;
        long count = segment.u32(is64 ? 64 : 48); // nsects
        Bytes table = segment.slice(is64 ? 72 : 56, count * entrySize, SECTION_TABLE);
        for (long header = 0; header < table.size(); header += entrySize) {
            if (table.matches(header, "__bitcode\0") && table.matches(header + 16, "__LLVM\0")) {
                long size = is64 ? table.u64(header + 40) : table.u32(header + 36);
                return file.slice(table.u32(header + (is64 ? 48 : 40)), size, SECTION);
            }
        }
        return null;
    }

    private static boolean isCoffMachine(int machine) {
        return switch (machine) {
            case 0x14c, 0x8664, 0x1c4, 0xaa64, 0xa641, 0xa64e -> true; // I386, AMD64, ARMNT, ARM64, ARM64EC, ARM64X
            default -> false;
        };
    }

    private static @Nullable Bytes inCoff(Bytes file, long tableOffset, long count, long strings) {
        Bytes table = file.slice(tableOffset, 40 * count, SECTION_TABLE);
        for (long header = 0; header < table.size(); header += 40) {
            if (table.matches(header, LLVMBC)
                    || (table.u8(header) == '/' && file.matches(strings + longNameOffset(table, header), LLVM_LTO))) {
                return file.slice(table.u32(header + 20), table.u32(header + 16), SECTION); // the raw data and its size
            }
        }
        return null;
    }

    /** A long name is spelled as a slash and a decimal offset or, if that is too long, two slashes and base 64. */
    private static long longNameOffset(Bytes table, long header) {
        boolean base64 = table.u8(header + 1) == '/';
        String digits = base64 ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" : "0123456789";
        long offset = 0;
        for (int i = base64 ? 2 : 1; i < 8 && table.u8(header + i) != 0; i++) {
            offset = offset * digits.length() + digits.indexOf(table.u8(header + i));
        }
        return offset;
    }
}
