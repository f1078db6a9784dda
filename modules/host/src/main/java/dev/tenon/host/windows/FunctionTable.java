package dev.tenon.host.windows;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.BlockPool;
import dev.tenon.stubs.kernel32.Kernel32;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/**
 * Answers the unwinder for all linked code, through one callback that takes no lock. Each run of code has its sorted
 * {@code RUNTIME_FUNCTION}s, and an index leads from every granule to the first that ends beyond that granule's start.
 * Tables that are added one by one would be searched in turn, and Wine tries only one for each image base.
 */
final class FunctionTable {
    private static final int GRANULE = Pool.CODE.granule();
    private static final int ROW_SIZE = 12;
    /** The bits by which Windows tells a callback's identifier from a table. */
    private static final int IS_CALLBACK = 3;

    /** Takes an address in %rcx and the index in %rdx. Between the halves goes the image base. */
    private static final String BEFORE_BASE = "48b8"; // movabs $base,%rax

    private static final String AFTER_BASE = "4829c1" // sub %rax,%rcx
            + "4189c841c1e806" // mov %ecx,%r8d; shr $6,%r8d
            + "443b42fc731b" // cmp -4(%rdx),%r8d; jae 2f
            + "428b148285d27413" // mov (%rdx,%r8,4),%edx; test %edx,%edx; jz 2f
            + "488d4410f4" // lea -12(%rax,%rdx),%rax
            + "4883c00c3b480473f7" // 1: add $12,%rax; cmp 4(%rax),%ecx; jae 1b
            + "3b087201c3" // cmp (%rax),%ecx; jb 2f; ret
            + "31c0c3"; // 2: xor %eax,%eax; ret

    private final long base;
    private final BlockPool constants;
    /** How many granules the index has, and then the index. */
    private final long memory;

    private final ByteBuffer index;
    private final TreeMap<Integer, Run> runs = new TreeMap<>();

    private record Run(int length, int rows, int rowsSize) {}

    /** The code begins at the image base, and none of it is allocated yet. */
    FunctionTable(BlockPool code, BlockPool constants) {
        this.constants = constants;
        base = code.address;
        long size = (Views.CODE_SIZE / GRANULE + 1L) * Integer.BYTES;
        memory = Pages.reserve(0, size);
        if (memory == 0) {
            throw Pages.noRoom(size);
        }
        Pages.commit(memory, Pages.SIZE, Pages.READ_WRITE);
        index = NativeMemory.buffer(memory, size);
        int callback = Views.allocate(code, 2L * GRANULE, 1) + GRANULE; // A relative address of 0 means none.
        HexFormat hex = HexFormat.of();
        code.bytes(callback, GRANULE)
                .put(hex.parseHex(BEFORE_BASE))
                .putLong(base)
                .put(hex.parseHex(AFTER_BASE));
        Pages.flushInstructions(base + callback, GRANULE);
        long installed = Kernel32.RtlInstallFunctionTableCallback(
                base | IS_CALLBACK, base, Views.CODE_SIZE, base + callback, memory + Integer.BYTES, 0);
        if ((byte) installed == 0) {
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "Windows refuses a table of functions");
        }
    }

    private static int slotOf(int offset) {
        return (offset / GRANULE + 1) * Integer.BYTES;
    }

    /** See {@link Block#describeFrames}; a description is a row that has been relocated. */
    void describe(int start, int length, long[] frames, int count, ByteBuffer descriptions) {
        clear(start, length);
        if (slotOf(start + length) > slotOf(index.getInt(0) * GRANULE)) {
            long size = Alignment.roundUp(slotOf(start + length), Pages.SIZE);
            Pages.commit(memory, size, Pages.READ_WRITE);
            index.putInt(0, (int) (size / Integer.BYTES - 1));
        }
        int size = (int) Alignment.roundUp((count + 1L) * ROW_SIZE, Pool.CONSTANTS.granule());
        int offset = Views.allocate(constants, size, 1);
        ByteBuffer rows;
        try {
            rows = constants.bytes(offset, size);
            runs.put(start, new Run(length, offset, size));
        } catch (RuntimeException | Error e) {
            constants.free(offset, size);
            throw e;
        }
        for (int i = 0; i < count; i++) {
            rows.put(i * ROW_SIZE, descriptions, (int) frames[i], ROW_SIZE);
        }
        rows.putLong(count * ROW_SIZE, -1); // Begins and ends beyond every address.
        VarHandle.releaseFence();
        int row = 0;
        for (int granule = start; granule < start + length; granule += GRANULE) {
            while (row < count * ROW_SIZE && rows.getInt(row + Integer.BYTES) <= granule) {
                row += ROW_SIZE;
            }
            index.putInt(slotOf(granule), (int) (constants.address - base) + offset + row);
        }
    }

    /** Forgets the runs in a range of code. */
    void clear(int start, int length) {
        // Each is forgotten whole before the next is looked for, which allocates.
        for (Map.Entry<Integer, Run> next;
                (next = runs.ceilingEntry(start)) != null && next.getKey() < start + length; ) {
            Run run = next.getValue();
            runs.remove(next.getKey());
            for (int granule = 0; granule < run.length(); granule += GRANULE) {
                index.putInt(slotOf(next.getKey() + granule), 0);
            }
            constants.free(run.rows(), run.rowsSize());
        }
    }

    void close() {
        Kernel32.RtlDeleteFunctionTable(base | IS_CALLBACK);
        Pages.release(memory);
    }
}
