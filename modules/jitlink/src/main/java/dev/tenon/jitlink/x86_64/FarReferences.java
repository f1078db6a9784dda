package dev.tenon.jitlink.x86_64;

import dev.tenon.jitlink.machine.FarField;
import dev.tenon.jitlink.memory.SyntheticSections;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Rewrites instructions whose 32-bit fields cannot reach their targets, so that they have the same effect with the
 * true 64-bit address. A native linker never needs this: it copies a library's data next to the program.
 *
 * <p>Only what is known for certain is rewritten. The whole function must decode, and the field must be exactly the
 * displacement, immediate or branch distance of one of its instructions. Even so, these are refused: rsp as a register
 * operand, fs, gs and address-size prefixes, vector indexes, and operations that keep only 32 bits of the address. The
 * exception is {@code mov $symbol, %r32}, which is how compilers load a pointer, and which is widened.
 */
final class FarReferences {
    private FarReferences() {}

    /** See {@link X86#rewriteFar}. */
    static List<FarField> rewrite(
            ByteBuffer original,
            ByteBuffer relocated,
            long address,
            List<FarField> fields,
            SyntheticSections synthetic) {
        DecodedFunction function = DecodedFunction.sweep(littleEndian(original));
        if (function == null) {
            return List.copyOf(fields);
        }
        List<FarField> refused = new ArrayList<>();
        Map<Instruction, List<FarField>> fieldsByInstruction = new LinkedHashMap<>();
        for (FarField field : fields) {
            Instruction instruction = function.instructionCovering(field.offset());
            if (instruction == null || function.branchesInto(instruction)) {
                refused.add(field);
            } else {
                fieldsByInstruction
                        .computeIfAbsent(instruction, _ -> new ArrayList<>())
                        .add(field);
            }
        }
        ByteBuffer code = littleEndian(relocated);
        fieldsByInstruction.forEach((instruction, itsFields) -> {
            boolean keptItsShape = instruction.equals(Decoder.decode(code, instruction.start()));
            if (!keptItsShape || !new InstructionRewriter(instruction, code, address, synthetic).rewrite(itsFields)) {
                refused.addAll(itsFields);
            }
        });
        return List.copyOf(refused);
    }

    private static ByteBuffer littleEndian(ByteBuffer bytes) {
        return bytes.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }
}
