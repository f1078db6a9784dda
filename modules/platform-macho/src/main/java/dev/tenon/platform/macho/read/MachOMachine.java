package dev.tenon.platform.macho.read;

import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.object.Relocation;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What reading Mach-O needs to know of a machine. The types of relocation that all have share their numbers. */
public interface MachOMachine extends Relocation.Types {
    int UNSIGNED = 0;
    int SUBTRACTOR = 5;

    // The same in four bytes.
    int UNSIGNED_32 = 10;
    int SUBTRACTOR_32 = 11;

    // Distances from the field itself, which frame descriptions hold with no relocation.
    int DELTA = 12;
    int DELTA_32 = 13;

    /** A row that holds the next row's addend, where an instruction has no room for one. */
    int ADDEND = 14;

    /** Null if Tenon cannot link for it. */
    static @Nullable MachOMachine of(int cpuType) {
        return switch (cpuType) {
            case MachO.CPU_TYPE_X86_64 -> X86Types.ALL;
            case MachO.CPU_TYPE_ARM64 -> ArmTypes.ALL;
            default -> null;
        };
    }

    Machine machine();

    int typeOf(long row);

    /** The addend of a row of this type, given what its field holds. */
    long addendOf(int type, long field);

    /** Whether a row of {@code __compact_unwind} describes its frame, and does not leave that to DWARF or to nothing. */
    boolean isCompact(int encoding);

    /** DWARF's number of the register that holds the return address. */
    int returnColumn();

    /** Writes a compact encoding as DWARF's instructions. Returns false if it is impossible. */
    boolean putFrame(int encoding, ByteBuffer function, ByteBuffer out);
}
