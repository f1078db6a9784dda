package dev.tenon.jitlink.x86_64;

import static dev.tenon.jitlink.x86_64.Instruction.ABSENT;
import static dev.tenon.jitlink.x86_64.Instruction.REX_B;
import static dev.tenon.jitlink.x86_64.Instruction.REX_X;

/**
 * The address {@code base + (index << shift) + displacement}. Either register may be {@link Instruction#ABSENT}. A
 * RIP-relative operand has neither, and its target as the displacement.
 */
record MemoryOperand(int base, int index, int shift, long displacement) {
    static MemoryOperand at(int base, int displacement) {
        return new MemoryOperand(base, ABSENT, 0, displacement);
    }

    /** The registers of the instruction's memory operand, with this displacement. */
    static MemoryOperand of(Instruction instruction, long displacement) {
        int sib = instruction.sib();
        if (sib == ABSENT) {
            return new MemoryOperand(instruction.isRipRelative() ? ABSENT : instruction.rm(), ABSENT, 0, displacement);
        }
        boolean lacksBase = instruction.modRm() >> 6 == 0 && (sib & 7) == 5;
        int base = lacksBase ? ABSENT : instruction.extended(sib, REX_B);
        int index = instruction.extended(sib >> 3, REX_X);
        return new MemoryOperand(base, index == Registers.RSP ? ABSENT : index, sib >> 6, displacement);
    }

    boolean isConstant() {
        return base == ABSENT && index == ABSENT;
    }

    MemoryOperand withDisplacement(long newDisplacement) {
        return new MemoryOperand(base, index, shift, newDisplacement);
    }
}
