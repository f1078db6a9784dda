package dev.tenon.host;

import java.util.List;

/**
 * Memory for linked code. Code and constants are written at one address and used at another, so no page is ever
 * writable and executable, none changes its protection, and small units can share pages.
 */
public interface CodeMemory {
    /** Where memory must lie. All memory of one reach is within 2 GiB of the rest, while there is room. */
    enum Reach {
        /** Close to the C library, whose variables compilers address with 32 bits. */
        NEAR_C_LIBRARY,
        /** In the first 2 GiB, for code that is not position-independent. */
        LOW
    }

    /** The kinds of memory, in the order of their addresses. */
    enum Pool {
        /** Each granule of code has room in the unwind table for one function. */
        CODE(64),
        CONSTANTS(16),
        DATA(16);

        private final int granule;

        Pool(int granule) {
            this.granule = granule;
        }

        /** Every block's address and size are multiples of this. */
        public int granule() {
            return granule;
        }
    }

    /** A block to be allocated. Its size may be 0. */
    record Need(Pool pool, long size, long alignment) {}

    /** Allocates blocks within reach of each other, all or none. Their contents are unspecified. */
    List<Block> allocate(Reach reach, List<Need> needs);

    /** The same, in what the system takes for a module that holds nothing else. That costs time and address space. */
    default List<Block> allocateApart(Reach reach, List<Need> needs) {
        return allocate(reach, needs);
    }

    /** Allocates a block within reach of another. */
    Block allocateNear(Block neighbour, Need need);

    /** Lets every thread run what has been written to these blocks of code. Some machines need nothing for that. */
    default void makeRunnable(List<Block> code) {}

    /** Allocates zeroed, writable memory anywhere. */
    FarMemory allocateFar(long size, long alignment);

    /** Memory that only 64-bit addresses reach. */
    interface FarMemory {
        long address();

        long size();

        void free();
    }
}
