package dev.tenon.core.input;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Tells the formats apart when their modules are absent, so that an error can name the artifact to add. */
final class ForeignInputs {
    private static final int ELF = 0x464c457f;
    private static final int BITCODE = 0xdec04342;
    private static final int WRAPPED_BITCODE = 0x0b17c0de;
    private static final int MACH_O = 0xfeedfacf;
    private static final int MACH_O_32 = 0xfeedface;
    private static final int UNIVERSAL = 0xbebafeca;
    private static final int UNIVERSAL_64 = 0xbfbafeca;
    /** A class file has the magic of a universal file, and then a version of at least this for the count of slices. */
    private static final int OLDEST_CLASS_FILE = 45;
    /** A big object, or a member of an import library. */
    private static final int COFF_EXTENDED = 0xffff0000;

    private static final short COFF_AMD64 = (short) 0x8664;
    private static final short COFF_ARM64 = (short) 0xaa64;

    /** What an input is, and the format whose module reads it. */
    record Kind(String description, String format) {}

    private ForeignInputs() {}

    static @Nullable Kind kindOf(ByteBuffer head) {
        if (head.limit() < Integer.BYTES) {
            return null;
        }
        if (head.getShort(0) == COFF_AMD64 || head.getShort(0) == COFF_ARM64 || head.getInt(0) == COFF_EXTENDED) {
            return new Kind("a COFF object", "COFF");
        }
        return switch (head.getInt(0)) {
            case ELF -> new Kind("an ELF file", "ELF");
            case BITCODE, WRAPPED_BITCODE -> new Kind("LLVM bitcode (as -flto makes)", "ELF");
            case MACH_O, MACH_O_32 -> new Kind("a Mach-O file", "Mach-O");
            case UNIVERSAL, UNIVERSAL_64 ->
                head.limit() >= Long.BYTES && Integer.reverseBytes(head.getInt(4)) < OLDEST_CLASS_FILE
                        ? new Kind("a universal Mach-O file", "Mach-O")
                        : null;
            default -> null;
        };
    }

    static String hintFor(String format) {
        String artifact = switch (format) {
            case "Mach-O" -> "macho";
            case "COFF" -> "coff";
            default -> "elf-ir";
        };
        return "hint: add the artifact dev.tenon:tenon-platform-" + artifact;
    }
}
