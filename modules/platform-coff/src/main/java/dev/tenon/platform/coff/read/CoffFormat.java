package dev.tenon.platform.coff.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Recognizes COFF objects, DLLs and the members of import libraries, and refuses those that cannot be linked here. */
public final class CoffFormat implements InputFormat {
    private static final short IMAGE_MAGIC = 0x5a4d; // "MZ"

    /** For the service loader. */
    public CoffFormat() {}

    @Override
    public String objectFormat() {
        return Coff.FORMAT;
    }

    /** An object has no magic number, only its machine. One for any machine is told by its impossible fields. */
    @Override
    public boolean recognizes(ByteBuffer head) {
        if (head.limit() < Integer.BYTES) {
            return false;
        }
        int machine = Short.toUnsignedInt(head.getShort(0));
        if (machine == 0) {
            return head.getInt(0) == CoffHeader.EXTENDED_MAGIC || CoffHeader.isPlausible(head);
        }
        return machine == Coff.FILE_MACHINE_AMD64
                || (otherMachine(machine) != null && CoffHeader.isPlausible(head))
                || (machine == IMAGE_MAGIC && head.limit() >= Long.BYTES && head.get(7) == 0);
    }

    @Override
    public Contents read(Input input) {
        ByteBuffer file = input.buffer();
        Origin origin = input.origin();
        if (file.getShort(0) == IMAGE_MAGIC) {
            return new DllExports(input);
        }
        if (file.limit() < Coff.HEADER_SIZE) {
            throw origin.malformed("is truncated: a COFF header needs 20 bytes, and there are " + file.limit());
        }
        boolean extended = file.getInt(0) == CoffHeader.EXTENDED_MAGIC;
        int machine = Short.toUnsignedInt(file.getShort(extended ? 6 : 0));
        if (machine != Coff.FILE_MACHINE_AMD64 && machine != 0) {
            String name = otherMachine(machine);
            throw origin.error(
                    Problem.Kind.UNSUPPORTED,
                    "is for another machine: " + (name == null ? "number " + machine : name) + ", not x86-64");
        }
        if (extended && file.getShort(4) == 0) {
            return Imports.readShort(file, origin);
        }
        CoffObject object = CoffObject.read(file, origin);
        return object.sections().hasImportTables() ? Imports.fromTables(object, file) : object;
    }

    private static @Nullable String otherMachine(int machine) {
        return switch (machine) {
            case 0x14c -> "i386";
            case 0x1c0, 0x1c4 -> "ARM";
            case 0xaa64 -> "AArch64";
            case 0xa641, 0xa64e -> "ARM64EC";
            default -> null;
        };
    }
}
