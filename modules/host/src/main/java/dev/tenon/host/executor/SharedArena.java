package dev.tenon.host.executor;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** An arena in the {@link SharedHeap}. It closes as its inner arena does, but not during a call that was given its memory. */
final class SharedArena extends Hold implements Arena {
    private final Arena inner;
    private final boolean forUser;
    private final List<SharedHeap.Block> blocks = new ArrayList<>(2);

    /** Tenon's own arenas last as long as their calls, and need not be counted. */
    SharedArena(RemoteProcess process, Arena inner, boolean forUser) {
        super(process);
        this.inner = inner;
        this.forUser = forUser;
        if (forUser) {
            register(inner.scope());
        }
    }

    @Override
    public MemorySegment allocate(long size, long alignment) {
        acquire();
        try {
            SharedHeap.Block block = process.heap.allocate(size, alignment);
            synchronized (blocks) {
                blocks.add(block);
            }
            if (forUser) {
                process.pointers.shared.put(block.address, new Pointers.Lent(block, inner));
            }
            return MemorySegment.ofAddress(block.address).reinterpret(size, inner, null);
        } finally {
            release();
        }
    }

    @Override
    public MemorySegment.Scope scope() {
        return inner.scope();
    }

    @Override
    public void close() {
        shut();
        try {
            inner.close();
        } finally {
            if (inner.scope().isAlive()) {
                reopen();
            } else {
                free();
            }
        }
    }

    private void free() {
        if (forUser) {
            unregister(inner.scope());
        }
        synchronized (blocks) {
            while (!blocks.isEmpty()) {
                SharedHeap.Block block = blocks.removeLast();
                if (forUser) {
                    process.pointers.shared.remove(block.address);
                }
                process.heap.free(block);
            }
        }
    }
}
