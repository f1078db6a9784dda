package dev.tenon.jitlink.machine;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.memory.SyntheticSections;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;

/** An instruction set, whatever the format. There is one instance of each. */
public interface Machine {
    String name();

    /** Whether a target triple begins with one of this machine's spellings. */
    boolean isTargetOf(String triple);

    /** How far a call reaches by itself, in bytes. */
    long callReach();

    Plt newPlt(SyntheticSections synthetic);

    IndirectStubs indirectStubs();

    /** The bytes before a fragment of {@code .init} or {@code .fini} that make it a function. */
    int prologueSize();

    int epilogueSize();

    /** Makes the instructions from {@code start} to {@code end} a function, which begins a prologue earlier. */
    void wrapAsFunction(ByteBuffer code, int start, int end);

    /** Whether a field of a type that may branch does. Its section begins at {@code start}. */
    boolean isBranch(ByteBuffer code, int start, int field);

    /**
     * The calls and jumps that may use the pointer that one instruction loads, where no relocation marks them.
     *
     * @param load where that instruction is in the buffer, as the results are
     * @param end where its function ends
     */
    default List<Integer> callsAfterLoad(ByteBuffer code, int load, int end) {
        return List.of();
    }

    default Encodings encodings() {
        return Encodings.OPAQUE;
    }

    /** Whether compilers reach several variables from one address, so that no relocation leads to most of them. */
    default boolean hasSectionAnchors() {
        return false;
    }

    /** Whether a section may keep an address within itself, which an assembler settles with no relocation. */
    boolean takesOwnAddress(ByteBuffer code, int start, int size, BitSet relocated);

    /**
     * Rewrites the instructions of one function whose 32-bit fields cannot reach their targets.
     *
     * @param original the function as it is in the input, from index 0 to the limit
     * @param relocated the same range of the output, with every other relocation applied
     * @param address where the function runs
     * @return the fields that could not be rewritten; nothing was changed for those
     */
    List<FarField> rewriteFar(
            ByteBuffer original,
            ByteBuffer relocated,
            long address,
            List<FarField> fields,
            SyntheticSections synthetic);

    /** Whether a PC-relative 32-bit field that follows this byte, and has this addend, looks like a call or a jump. */
    boolean looksLikeBranch(byte before, long addend);

    /** What to add to a call so that these words come first on its stack, and its arguments stay in their registers. */
    Insertion firstOnStack(FunctionDescriptor descriptor, long[] words);

    /** Arguments that go before the one with this index. */
    record Insertion(int index, List<MemoryLayout> layouts, List<Object> values) {}

    /** Refuses an input that is for another machine than this. */
    default void checkCanRun(Machine other, Origin origin) {
        if (!equals(other)) {
            throw origin.error(Problem.Kind.UNSUPPORTED, "is for another machine: " + other.name() + ", not " + name());
        }
    }
}
