package dev.tenon.platform.macho.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;

/** Recognizes Mach-O files, and refuses those that cannot be linked here. */
public final class MachOFormat implements InputFormat {

    private static final int CPU_SUBTYPE = 8;
    private static final int FILE_TYPE = 12;
    private static final int MH_EXECUTE = 2;
    private static final int MH_DYLIB = 6;
    private static final int MH_BUNDLE = 8;

    /** For the service loader. */
    public MachOFormat() {}

    @Override
    public String objectFormat() {
        return MachO.FORMAT;
    }

    @Override
    public boolean recognizes(ByteBuffer head) {
        return head.limit() >= Integer.BYTES
                && (head.getInt(0) == MachO.MH_MAGIC_64 || head.getInt(0) == MachO.MH_MAGIC);
    }

    @Override
    public Contents read(Input input) {
        ByteBuffer file = input.buffer();
        Origin origin = input.origin();
        if (file.limit() < LoadCommands.HEADER_SIZE) {
            throw origin.malformed("is truncated: a Mach-O header needs 32 bytes, and there are " + file.limit());
        }
        boolean arm = file.getInt(LoadCommands.CPU_TYPE) == MachO.CPU_TYPE_ARM64;
        if (arm && file.get(CPU_SUBTYPE) == MachO.CPU_SUBTYPE_ARM64E) {
            throw origin.error(Problem.Kind.UNSUPPORTED, "is for another machine: arm64e, whose pointers are signed");
        } else if (MachOMachine.of(file.getInt(LoadCommands.CPU_TYPE)) == null || file.getInt(0) != MachO.MH_MAGIC_64) {
            String machine = MachO.nameOfMachine(file.getInt(LoadCommands.CPU_TYPE));
            throw origin.error(Problem.Kind.UNSUPPORTED, "is for another machine: " + machine);
        }
        return switch (file.getInt(FILE_TYPE)) {
            case MachO.MH_OBJECT -> new MachOObject(new LoadCommands(file, origin), false);
            case MH_DYLIB, MH_BUNDLE ->
                throw origin.error(
                        Problem.Kind.UNSUPPORTED,
                        "is a Mach-O dynamic library, which only Darwin can load",
                        "hint: link its objects or its static library");
            case MH_EXECUTE -> throw origin.error(Problem.Kind.UNSUPPORTED, "is a Mach-O executable, not an object");
            default -> throw origin.error(Problem.Kind.UNSUPPORTED, "is a Mach-O file, but no object");
        };
    }

    @Override
    public String nameOf(String symbol) {
        return CNames.of(symbol);
    }
}
