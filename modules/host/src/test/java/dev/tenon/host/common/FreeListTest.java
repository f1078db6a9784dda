package dev.tenon.host.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FreeListTest {
    private static final int GRANULE = 16;
    private static final int CAPACITY = 256 * GRANULE;

    private record Block(int offset, int size) {}

    @Test
    void blocksAreAlignedAndApartAndAllTheRestIsFree() {
        Random random = new Random(1);
        for (int round = 0; round < 40; round++) {
            long base = (long) GRANULE * random.nextInt(1, 100);
            FreeList list = new FreeList(base, CAPACITY, GRANULE);
            BitSet used = new BitSet();
            List<Block> blocks = new ArrayList<>();
            for (int step = 0; step < 300; step++) {
                if (!blocks.isEmpty() && random.nextInt(5) < 2) {
                    Block block =
                            blocks.remove(random.nextBoolean() ? blocks.size() - 1 : random.nextInt(blocks.size()));
                    list.free(block.offset(), block.size());
                    used.clear(block.offset(), block.offset() + block.size());
                } else {
                    int size = GRANULE * random.nextInt(1, 20);
                    int alignment = 1 << random.nextInt(9);
                    int offset = list.allocate(size, alignment);
                    if (offset == FreeList.NO_ROOM) {
                        assertThat(gaps(used, size + Math.max(0, alignment - GRANULE)))
                                .isEmpty();
                        continue;
                    }
                    assertThat((base + offset) % alignment).isZero();
                    assertThat(offset).isBetween(0, CAPACITY - size);
                    assertThat(used.get(offset, offset + size).cardinality()).isZero();
                    used.set(offset, offset + size);
                    blocks.add(new Block(offset, size));
                }
                assertThat(list.atLeast(GRANULE)).containsExactlyInAnyOrderElementsOf(gaps(used, GRANULE));
            }
        }
    }

    private static List<Long> gaps(BitSet used, int least) {
        List<Long> gaps = new ArrayList<>();
        for (int start = used.nextClearBit(0), end; start < CAPACITY; start = used.nextClearBit(end)) {
            end = start < used.length() ? used.nextSetBit(start) : CAPACITY;
            if (end - start >= least) {
                gaps.add((long) (end - start) << 32 | start);
            }
        }
        return gaps;
    }
}
