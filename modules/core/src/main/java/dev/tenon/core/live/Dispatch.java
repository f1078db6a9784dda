package dev.tenon.core.live;

import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.Host;
import dev.tenon.core.symbols.LinkUnit;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table through which a replaceable unit's stubs jump, and the one word that points to it. */
final class Dispatch {
    private final MemorySegment pointer;

    private final Host host;
    /** Those that were current, and that a thread may still be reading. */
    final List<Table> replaced = new ArrayList<>();

    private @Nullable Table current;

    Dispatch(Host host) {
        this.host = host;
        pointer = host.autoArena().allocate(ValueLayout.JAVA_LONG);
    }

    /** Where a stub leads. */
    record Row(LinkUnit version, long address) {}

    /** Its memory goes when nothing refers to it any more. Rows of functions that are gone are null. */
    record Table(MemorySegment memory, List<@Nullable Row> rows) {
        /** A stub holds no address in it but the first. */
        AddressRange range() {
            return new AddressRange(memory.address(), memory.address() + 1);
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
    Row row(int index) {
        return current != null && index < current.rows().size() ? current.rows().get(index) : null;
    }

    boolean leadsTo(LinkUnit version) {
        return current != null && current.leadsTo(version);
    }

    /** A copy of the current rows, with this many in all. */
    List<@Nullable Row> rows(int count) {
        List<@Nullable Row> rows = new ArrayList<>(count);
        for (int row = 0; row < count; row++) {
            rows.add(row(row));
        }
        return rows;
    }

    void publish(List<@Nullable Row> rows) {
        // Stacks are littered with pointers that malloc once returned, and one that matched would count as a use.
        MemorySegment memory = host.autoArena()
                .allocate(ValueLayout.JAVA_LONG, rows.size() + 2L)
                .asSlice(Long.BYTES);
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            memory.setAtIndex(ValueLayout.JAVA_LONG, i, row == null ? 0 : row.address());
        }
        VarHandle.releaseFence();
        pointer.set(ValueLayout.JAVA_LONG, 0, memory.address());
        VarHandle.fullFence();
        if (current != null) {
            replaced.add(current);
        }
        current = new Table(memory, rows);
    }
}
