package dev.tenon.core.kernel;

import dev.tenon.core.link.AddressRange;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table through which a replaceable unit's stubs jump, and the one word that points to it. */
final class Dispatch {
    private final MemorySegment pointer = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG);
    private @Nullable Table current;

    /** Where a stub leads. */
    record Row(LinkUnit version, long address) {}

    /** Its memory goes when nothing refers to it any more. Rows of functions that are gone are null. */
    record Table(MemorySegment memory, List<@Nullable Row> rows) {
        AddressRange range() {
            return new AddressRange(memory.address(), memory.address() + memory.byteSize());
        }

        boolean leadsTo(LinkUnit version) {
            for (Row row : rows) {
                if (row != null && row.version() == version) {
                    return true;
                }
            }
            return false;
        }
    }

    long pointer() {
        return pointer.address();
    }

    @Nullable
    Table current() {
        return current;
    }

    /** A copy of the current rows, with this many in all. */
    List<@Nullable Row> rows(int count) {
        List<@Nullable Row> rows = new ArrayList<>(count);
        for (int row = 0; row < count; row++) {
            rows.add(
                    current != null && row < current.rows().size()
                            ? current.rows().get(row)
                            : null);
        }
        return rows;
    }

    /** Returns the table that was current, which a thread may still be reading. */
    @Nullable
    Table publish(List<@Nullable Row> rows) {
        MemorySegment memory = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, Math.max(1, rows.size()));
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            memory.setAtIndex(ValueLayout.JAVA_LONG, i, row == null ? 0 : row.address());
        }
        VarHandle.releaseFence();
        pointer.set(ValueLayout.JAVA_LONG, 0, memory.address());
        VarHandle.fullFence();
        Table before = current;
        current = new Table(memory, rows);
        return before;
    }
}
