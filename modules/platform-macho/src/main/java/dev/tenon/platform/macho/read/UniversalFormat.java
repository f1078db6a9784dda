package dev.tenon.platform.macho.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Slice;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Recognizes universal files, which hold an object or an archive for each of several machines. They are big-endian. */
public final class UniversalFormat implements InputFormat {
    private static final int FAT_MAGIC = 0xcafebabe;
    private static final int FAT_MAGIC_64 = 0xcafebabf;
    private static final int HEADER_SIZE = 8;
    /** A class file has the same magic, and then a version of at least this. */
    private static final int MAX_SLICES = 45;

    private static final int CPU_SUBTYPE_X86_64_ALL = 3;

    /** For the service loader. */
    public UniversalFormat() {}

    @Override
    public String objectFormat() {
        return MachO.FORMAT;
    }

    @Override
    public boolean recognizes(ByteBuffer head) {
        int magic = head.limit() < HEADER_SIZE ? 0 : Integer.reverseBytes(head.getInt(0));
        return (magic == FAT_MAGIC || magic == FAT_MAGIC_64)
                && Integer.compareUnsigned(Integer.reverseBytes(head.getInt(4)), MAX_SLICES) < 0;
    }

    @Override
    public boolean readsInPlace(ByteBuffer head) {
        return true;
    }

    @Override
    public Contents read(Input input) {
        MemorySegment file = input.bytes();
        ByteBuffer header = file.asSlice(0, HEADER_SIZE).asByteBuffer();
        boolean wide = header.getInt(0) == FAT_MAGIC_64;
        int rowSize = wide ? 32 : 20;
        int tableSize = header.getInt(4) * rowSize; // nfat_arch
        if (tableSize > file.byteSize() - HEADER_SIZE) {
            throw input.origin().malformed("is truncated: its table of machines does not fit");
        }
        ByteBuffer table = file.asSlice(HEADER_SIZE, tableSize).asByteBuffer();
        int row = chooseRow(table, rowSize, input.origin());
        long offset = wide ? table.getLong(row + 8) : Integer.toUnsignedLong(table.getInt(row + 8));
        long size = wide ? table.getLong(row + 16) : Integer.toUnsignedLong(table.getInt(row + 12));
        if (offset < HEADER_SIZE + tableSize || size < 0 || size > file.byteSize() - offset) {
            throw input.origin()
                    .malformed("its part for " + MachO.nameOfMachine(table.getInt(row))
                            + " lies outside the file, which is truncated or corrupt");
        }
        MemorySegment slice = file.asSlice(offset, size);
        if (size >= HEADER_SIZE
                && recognizes(slice.asSlice(0, HEADER_SIZE).asByteBuffer().order(ByteOrder.LITTLE_ENDIAN))) {
            throw input.origin().malformed("holds another universal file");
        }
        return new Slice(new Input(input.origin(), slice, input.path()));
    }

    /** This process's own machine is preferred, and code for any processor to code for Haswell, or to arm64e. */
    private static int chooseRow(ByteBuffer table, int rowSize, Origin origin) {
        int own = "aarch64".equals(System.getProperty("os.arch")) ? MachO.CPU_TYPE_ARM64 : MachO.CPU_TYPE_X86_64;
        int chosen = -1;
        int best = 0;
        List<String> machines = new ArrayList<>();
        for (int row = 0; row < table.limit(); row += rowSize) {
            machines.add(MachO.nameOfMachine(table.getInt(row)));
            int type = table.getInt(row);
            boolean arm = type == MachO.CPU_TYPE_ARM64;
            boolean general = (table.getInt(row + 4) & 0xffffff) == (arm ? 0 : CPU_SUBTYPE_X86_64_ALL);
            int rank = (type == own ? 3 : 1) + (general ? 1 : 0);
            if (rank > best && MachOMachine.of(type) != null) {
                best = rank;
                chosen = row;
            }
        }
        if (chosen < 0) {
            String others = machines.isEmpty() ? "none" : String.join(", ", machines);
            throw origin.error(Problem.Kind.UNSUPPORTED, "is for other machines: " + others);
        }
        return chosen;
    }
}
