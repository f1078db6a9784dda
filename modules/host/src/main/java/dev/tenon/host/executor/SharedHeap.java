package dev.tenon.host.executor;

import dev.tenon.core.LinkException;
import dev.tenon.host.Alignment;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.FreeList;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Memory that the JVM and an executor see at one address. A block outlasts the executor, until it is freed. */
final class SharedHeap {
    private static final int GRANULE = 16;
    private static final int CHUNK_SIZE = 4 << 20;

    /** A larger block has a chunk of its own, whose pages are zeros already. */
    private static final int LARGEST_POOLED = CHUNK_SIZE / 4;

    private static final int PLACEMENT_TRIES = 32;

    private static final class Chunk {
        final long address;
        final long size;
        final @Nullable FreeList free;
        int blocks;

        Chunk(long address, long size, boolean pooled) {
            this.address = address;
            this.size = size;
            free = pooled ? new FreeList(address, (int) size, GRANULE) : null;
        }
    }

    /** Zeroed when it is given out. */
    static final class Block {
        final long address;
        final long size;

        Block(long address, long size) {
            this.address = address;
            this.size = size;
        }
    }

    private final RemoteProcess process;
    private final NavigableMap<Long, Chunk> chunks = new ConcurrentSkipListMap<>();
    private final List<Chunk> pools = new ArrayList<>();

    /** The blocks that go with the executor at the latest. */
    private final Set<Block> bound = ConcurrentHashMap.newKeySet();

    private boolean closed;

    SharedHeap(RemoteProcess process) {
        this.process = process;
    }

    /** The end of a chunk counts, as C allows a pointer past an array. */
    boolean contains(long address) {
        Map.Entry<Long, Chunk> below = chunks.floorEntry(address);
        return below != null && address - below.getKey() <= below.getValue().size;
    }

    Block allocate(long size, long alignment) {
        if (size < 0 || alignment <= 0 || Long.bitCount(alignment) != 1) {
            throw new IllegalArgumentException("cannot allocate " + size + " bytes with the alignment " + alignment);
        } else if (size > LARGEST_POOLED || alignment > LARGEST_POOLED) {
            return allocateAlone(size, alignment);
        }
        int length = (int) Alignment.roundUp(Math.max(size, 1), GRANULE);
        Block block = takeFromPools(length, alignment);
        while (block == null) {
            // Outside the lock, since it waits for the executor.
            add(new Chunk(map(CHUNK_SIZE), CHUNK_SIZE, true));
            block = takeFromPools(length, alignment);
        }
        NativeMemory.segment(block.address, length).fill((byte) 0);
        return block;
    }

    /** Memory for Tenon itself, which goes when the arena's scope ends or the heap closes. */
    Arena arenaWithin(Arena scope) {
        return new Arena() {
            @Override
            public MemorySegment allocate(long size, long alignment) {
                Block block = SharedHeap.this.allocate(size, alignment);
                bound.add(block);
                return MemorySegment.ofAddress(block.address).reinterpret(size, scope, freeing(block));
            }

            @Override
            public MemorySegment.Scope scope() {
                return scope.scope();
            }

            @Override
            public void close() {
                scope.close();
            }
        };
    }

    /** It must not refer to the scope, which could then never be collected. */
    private Consumer<MemorySegment> freeing(Block block) {
        return _ -> {
            if (bound.remove(block)) {
                free(block);
            }
        };
    }

    private Block allocateAlone(long size, long alignment) {
        if (size > Long.MAX_VALUE / 4 || alignment > Long.MAX_VALUE / 4) {
            throw new OutOfMemoryError("cannot allocate " + size + " bytes");
        }
        long length = Alignment.roundUp(size + (alignment > Posix.PAGE ? alignment : 0), Posix.PAGE);
        Chunk chunk = new Chunk(map(length), length, false);
        chunk.blocks = 1;
        add(chunk);
        return new Block(Alignment.roundUp(chunk.address, alignment), size);
    }

    private synchronized @Nullable Block takeFromPools(int length, long alignment) {
        for (Chunk chunk : pools) {
            int offset = Objects.requireNonNull(chunk.free).allocate(length, alignment);
            if (offset != FreeList.NO_ROOM) {
                chunk.blocks++;
                return new Block(chunk.address + offset, length);
            }
        }
        return null;
    }

    private synchronized void add(Chunk chunk) {
        if (closed) {
            Posix.unmap(chunk.address, chunk.size);
            throw new IllegalStateException("the session is closed");
        }
        chunks.put(chunk.address, chunk);
        if (chunk.free != null) {
            pools.add(chunk);
        }
    }

    /** The JVM's system chooses an address. If the executor has something there, that range is held and another tried. */
    private long map(long size) {
        List<Long> taken = new ArrayList<>();
        int file = -1;
        try {
            file = process.newFile(size);
            for (long hint = 0; taken.size() < PLACEMENT_TRIES; hint = taken.getLast() - (size << taken.size())) {
                taken.add(process.viewOf(file, Math.max(0, hint), size, 0));
                long theirs = process.call(
                        process.function("mmap"),
                        taken.getLast(),
                        size,
                        Posix.PROT_READ_WRITE,
                        Posix.MAP_SHARED,
                        file,
                        0);
                if (theirs == taken.getLast()) {
                    return taken.removeLast();
                } else if (theirs == -1) {
                    break;
                }
                process.call(process.function("munmap"), theirs, size);
            }
            throw new OutOfMemoryError("cannot map " + size + " bytes at one address in the JVM and the executor");
        } catch (LinkException shortage) {
            throw (OutOfMemoryError) new OutOfMemoryError(shortage.getMessage()).initCause(shortage);
        } finally {
            for (long address : taken) {
                Posix.unmap(address, size);
            }
            if (file >= 0) {
                process.callIfAlive("close", file, 0);
            }
        }
    }

    void free(Block block) {
        Chunk chunk;
        synchronized (this) {
            chunk = chunks.floorEntry(block.address).getValue();
            if (chunk.free != null) {
                chunk.free.free((int) (block.address - chunk.address), (int) block.size);
            }
            if (--chunk.blocks > 0 || (!closed && chunk.free != null && isOnlyEmptyPool(chunk))) {
                return;
            }
            chunks.remove(chunk.address);
            pools.remove(chunk);
        }
        // The executor first, since the JVM may otherwise offer it the address again.
        process.callIfAlive("munmap", chunk.address, chunk.size);
        Posix.unmap(chunk.address, chunk.size);
    }

    private boolean isOnlyEmptyPool(Chunk chunk) {
        for (Chunk other : pools) {
            if (other.blocks == 0 && other.address != chunk.address) {
                return false;
            }
        }
        return true;
    }

    /** What is still in use goes when it is freed. */
    void close() {
        for (Block block : List.copyOf(bound)) {
            if (bound.remove(block)) {
                free(block);
            }
        }
        closePools();
    }

    private synchronized void closePools() {
        closed = true;
        for (Chunk chunk : pools) {
            if (chunk.blocks == 0) {
                chunks.remove(chunk.address);
                Posix.unmap(chunk.address, chunk.size);
            }
        }
        pools.clear();
    }
}
