package dev.tenon.jitlink.x86_64;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A function whose every byte belongs to a known instruction. */
final class DecodedFunction {
    private final List<Instruction> instructions = new ArrayList<>();
    private final BitSet branchTargets = new BitSet();

    private DecodedFunction() {}

    /** Null unless decoding from the first byte ends exactly at the limit. */
    static @Nullable DecodedFunction sweep(ByteBuffer code) {
        DecodedFunction function = new DecodedFunction();
        int position = 0;
        while (position < code.limit()) {
            Instruction instruction = Decoder.decode(code, position);
            if (instruction == null) {
                return null;
            }
            function.instructions.add(instruction);
            position = instruction.end();
            if (instruction.isRelativeBranch()) {
                long target = (long) position + instruction.immediate().readSigned(code);
                if (target >= 0 && target < code.limit()) {
                    function.branchTargets.set((int) target);
                }
            }
        }
        return function;
    }

    @Nullable
    Instruction instructionCovering(int offset) {
        int low = 0;
        int high = instructions.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            Instruction candidate = instructions.get(middle);
            if (offset < candidate.start()) {
                high = middle;
            } else if (offset >= candidate.end()) {
                low = middle + 1;
            } else {
                return candidate;
            }
        }
        return null;
    }

    /** Hand-written code may jump over a lock prefix, which makes the same bytes two instructions. */
    boolean branchesInto(Instruction instruction) {
        int target = branchTargets.nextSetBit(instruction.start() + 1);
        return target >= 0 && target < instruction.end();
    }
}
