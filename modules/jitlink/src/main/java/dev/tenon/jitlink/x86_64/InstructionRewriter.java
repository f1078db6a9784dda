package dev.tenon.jitlink.x86_64;

import static dev.tenon.jitlink.x86_64.Assembler.LEA;
import static dev.tenon.jitlink.x86_64.Assembler.MOV_LOAD;
import static dev.tenon.jitlink.x86_64.Assembler.MOV_STORE;
import static dev.tenon.jitlink.x86_64.Instruction.ABSENT;
import static dev.tenon.jitlink.x86_64.Registers.RAX;
import static dev.tenon.jitlink.x86_64.Registers.RSP;

import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.memory.SyntheticSections;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces one instruction. Each step decides first and writes last, so a refusal changes nothing. */
final class InstructionRewriter {
    private static final int PUSH_IMMEDIATE = 0x68;
    private static final int ARITHMETIC_IMMEDIATE = 0x81;
    private static final int TEST = 0x85;
    private static final int POP = 0x8F;
    private static final int TEST_ACCUMULATOR = 0xA9;
    private static final int MOV_IMMEDIATE = 0xC7;
    private static final int UNARY_GROUP = 0xF7;
    private static final int INDIRECT_GROUP = 0xFF;
    private static final int CALL_EXTENSION = 2;
    private static final int JUMP_EXTENSION = 4;
    private static final int PUSH_EXTENSION = 6;
    private static final int CALL_SIZE = 5;
    /** One more for a register of APX. */
    private static final int LOAD_SLOT_SIZE = 7;

    private final Instruction instruction;
    private final ByteBuffer code;
    private final long codeAddress;
    private final SyntheticSections synthetic;

    InstructionRewriter(Instruction instruction, ByteBuffer code, long codeAddress, SyntheticSections synthetic) {
        this.instruction = instruction;
        this.code = code;
        this.codeAddress = codeAddress;
        this.synthetic = synthetic;
    }

    /** Deals with all the instruction's far fields, of which there is at least one, or with none of them. */
    boolean rewrite(List<FarField> fields) {
        FarField displacement = null;
        FarField immediate = null;
        for (FarField field : fields) {
            if (displacement == null && matches(field, instruction.displacement(), instruction.isRipRelative())) {
                displacement = field;
            } else if (immediate == null && matches(field, instruction.immediate(), instruction.isRelativeBranch())) {
                immediate = field;
            } else {
                return false;
            }
        }
        if (immediate != null && instruction.isRelativeBranch()) {
            branchThroughStub(targetOf(immediate));
            return true;
        }
        if (instruction.has(Prefix.THREAD_SEGMENT) || instruction.has(Prefix.ADDRESS_SIZE)) {
            return false;
        }
        return immediate == null
                ? rewriteMemoryAccess(memoryOperand(displacement))
                : rewriteImmediate(immediate.value(), displacement);
    }

    private static boolean matches(FarField field, Instruction.Field part, boolean partIsRelative) {
        return part.is32BitsAt(field.offset()) && partIsRelative == (field.kind() == FarField.Kind.PC_RELATIVE);
    }

    private long targetOf(FarField field) {
        return field.value() + (field.kind() == FarField.Kind.PC_RELATIVE ? instruction.end() - field.offset() : 0);
    }

    private MemoryOperand memoryOperand(@Nullable FarField displacement) {
        if (displacement != null) {
            return MemoryOperand.of(instruction, targetOf(displacement));
        }
        long origin = instruction.isRipRelative() ? nextAddress() : 0;
        return MemoryOperand.of(instruction, origin + instruction.displacement().readSigned(code));
    }

    private boolean rewriteMemoryAccess(MemoryOperand operand) {
        if (instruction.isPrimary(POP) || (instruction.isPrimary(INDIRECT_GROUP) && instruction.extension() > 1)) {
            return rewriteStackOrControlAccess(operand);
        }
        boolean truncatesAddress = instruction.isPrimary(LEA) && !instruction.isWide();
        if (truncatesAddress
                || Registers.namesStackPointer(instruction)
                || !RebasedInstruction.isPossible(instruction)) {
            return false;
        }
        if (operand.isConstant() && instruction.isPrimary(LEA)) {
            loadConstant(operand.displacement(), instruction.reg());
        } else if (operand.isConstant() && instruction.isPrimary(MOV_LOAD) && instruction.isWide()) {
            detour(Thunks.load(operand.displacement(), instruction.reg()));
        } else {
            detour(Thunks.rebased(instruction, code, operand));
        }
        return true;
    }

    private boolean rewriteStackOrControlAccess(MemoryOperand operand) {
        if (instruction.has(Prefix.OPERAND_SIZE)) {
            return false;
        }
        if (instruction.isPrimary(POP)) {
            detour(Thunks.pop(operand));
            return true;
        }
        switch (instruction.extension()) {
            // The padding comes first, because unwind tables know the call by the address that follows it.
            case CALL_EXTENSION ->
                replace(new Assembler().nops(instruction.length() - CALL_SIZE).call(place(Thunks.call(operand))));
            case JUMP_EXTENSION -> replace(new Assembler().jump(place(Thunks.jump(operand))));
            case PUSH_EXTENSION -> detour(Thunks.push(operand));
            default -> {
                return false; // a call or jump that also loads cs
            }
        }
        return true;
    }

    private boolean rewriteImmediate(long value, @Nullable FarField displacement) {
        if (instruction.isPrimary(PUSH_IMMEDIATE)) {
            detour(Thunks.pushConstant(value));
            return true;
        }
        int opcode = opcodeWithRegisterSource();
        if (opcode == ABSENT) {
            return false;
        }
        if (instruction.hasMemoryOperand()) {
            if (instruction.isWide()) {
                detour(Thunks.operateOnMemory(
                        opcode, value, memoryOperand(displacement), instruction.has(Prefix.LOCK)));
            }
            return instruction.isWide();
        }
        int register = destinationRegister();
        if (register == RSP || (opcode != MOV_STORE && !instruction.isWide())) {
            return false;
        }
        if (opcode == MOV_STORE) {
            // Compilers write a 32-bit register only as the short way to load a pointer, and then use all 64 bits.
            loadConstant(value, register);
        } else {
            detour(Thunks.operateOnRegister(opcode, value, register));
        }
        return true;
    }

    /** For {@code op $imm32, r/m}, the opcode of {@code op reg, r/m}, or {@link Instruction#ABSENT}. */
    private int opcodeWithRegisterSource() {
        if (instruction.map() != OpcodeMap.PRIMARY) {
            return ABSENT;
        }
        if (instruction.operands() == Operands.IMM_WIDE || instruction.isPrimary(MOV_IMMEDIATE, 0)) {
            return MOV_STORE;
        }
        if (instruction.isPrimary(TEST_ACCUMULATOR) || instruction.isPrimary(UNARY_GROUP, 0)) {
            return TEST;
        }
        // add, or, adc, sbb, and, sub, xor and cmp have eight opcodes each, in the order of their extensions.
        if (instruction.isPrimary(ARITHMETIC_IMMEDIATE)) {
            return (instruction.extension() << 3) | 1;
        }
        return instruction.opcode() < 0x40 ? (instruction.opcode() & ~7) | 1 : ABSENT;
    }

    private int destinationRegister() {
        return switch (instruction.operands()) {
            case IMM_WIDE -> instruction.extended(instruction.opcode(), Instruction.REX_B);
            case IMM_FULL -> RAX;
            default -> instruction.rm();
        };
    }

    private void loadConstant(long value, int register) {
        if (instruction.length() >= LOAD_SLOT_SIZE + register / 16) {
            replace(new Assembler().loadSlot(synthetic.got().entryFor(value), register));
        } else {
            detour(new Assembler().movabs(value, register));
        }
    }

    private void branchThroughStub(long target) {
        long stub = place(new Assembler().jumpThroughSlot(synthetic.got().entryFor(target)));
        code.putInt(instruction.immediate().offset(), Math.toIntExact(stub - nextAddress()));
    }

    private void detour(Assembler thunk) {
        replace(new Assembler().jump(place(thunk.jump(nextAddress()))));
    }

    private long place(Assembler thunk) {
        SyntheticSections.Chunk chunk = synthetic.code(thunk.size());
        thunk.writeTo(chunk.bytes(), 0, chunk.address());
        return chunk.address();
    }

    private void replace(Assembler replacement) {
        replacement
                .nops(instruction.length() - replacement.size())
                .writeTo(code, instruction.start(), codeAddress + instruction.start());
    }

    private long nextAddress() {
        return codeAddress + instruction.end();
    }
}
