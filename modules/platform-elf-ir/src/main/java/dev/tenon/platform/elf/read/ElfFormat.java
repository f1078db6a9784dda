package dev.tenon.platform.elf.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Recognizes ELF files, and refuses those that no host can link. */
public final class ElfFormat implements InputFormat {
    static final int HEADER_SIZE = 64;

    private static final int EI_CLASS = 4;
    private static final int EI_DATA = 5;
    private static final int E_TYPE = 16;
    private static final int E_MACHINE = 18;

    /** For the service loader. */
    public ElfFormat() {}

    @Override
    public String objectFormat() {
        return Elf.FORMAT;
    }

    @Override
    public boolean recognizes(ByteBuffer head) {
        return head.limit() >= Integer.BYTES && head.getInt(0) == Elf.MAGIC;
    }

    @Override
    public boolean readsInPlace(ByteBuffer head) {
        return head.limit() >= E_MACHINE && head.getShort(E_TYPE) == Elf.ET_DYN;
    }

    @Override
    public Contents read(Input input) {
        ByteBuffer file = input.buffer();
        Origin origin = input.origin();
        if (file.limit() < HEADER_SIZE) {
            throw origin.malformed("is truncated: an ELF header needs 64 bytes, and there are " + file.limit());
        }
        long typeAndMachine = file.getLong(E_TYPE);
        checkMachine(file.getLong(0), (short) (typeAndMachine >>> Short.SIZE), origin);
        return switch ((short) typeAndMachine) {
            case Elf.ET_REL -> new ElfObject(new ElfSections(file, origin));
            case Elf.ET_DYN -> SharedObject.read(input);
            case Elf.ET_EXEC -> throw SharedObject.executable(origin);
            default -> throw origin.error(Problem.Kind.UNSUPPORTED, "is an ELF file, but no object or shared library");
        };
    }

    /** The machine of a file that has been read. */
    static ElfMachine machineOf(ByteBuffer file) {
        return Objects.requireNonNull(machineNumbered(file.getShort(E_MACHINE)));
    }

    private static @Nullable ElfMachine machineNumbered(int number) {
        return switch (number) {
            case Elf.EM_X86_64 -> X86Types.ALL;
            case Elf.EM_AARCH64 -> ArmType.Table.ALL;
            default -> null;
        };
    }

    private static void checkMachine(long identity, short raw, Origin origin) {
        byte width = (byte) (identity >>> (EI_CLASS * Byte.SIZE));
        byte order = (byte) (identity >>> (EI_DATA * Byte.SIZE));
        int machine = (order == 2 ? Short.reverseBytes(raw) : raw) & 0xffff;
        if (machineNumbered(machine) == null || width != 2 || order != 1) {
            throw origin.error(Problem.Kind.UNSUPPORTED, "is for another machine: " + nameOf(machine));
        }
    }

    private static String nameOf(int machine) {
        return switch (machine) {
            case 3 -> "i386";
            case 8 -> "MIPS";
            case 20, 21 -> "PowerPC";
            case 22 -> "s390";
            case 40 -> "ARM";
            case Elf.EM_X86_64 -> "x32";
            case Elf.EM_AARCH64 -> "big-endian or 32-bit AArch64";
            case 243 -> "RISC-V";
            case 258 -> "LoongArch";
            default -> "number " + machine;
        };
    }
}
