package dev.tenon.jitlink.aarch64;

import dev.tenon.jitlink.machine.Machine.Insertion;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

/** Which registers the procedure call standard gives to a call's arguments, as the JDK's linker applies it. */
final class ArgumentRegisters {
    private static final int REGISTERS = 8;
    private static final int MAX_FLOAT_MEMBERS = 4;

    private ArgumentRegisters() {}

    /**
     * Once an argument has gone to the stack, no later one gets a register of its kind. So the words go just before the
     * first such argument, as values of that kind, behind enough fillers to use up those registers.
     */
    static Insertion firstOnStack(FunctionDescriptor descriptor, long[] words) {
        List<MemoryLayout> arguments = descriptor.argumentLayouts();
        int general = 0;
        int vector = 0;
        for (int index = 0; index < arguments.size(); index++) {
            int floats = floatsIn(arguments.get(index));
            long size = arguments.get(index).byteSize();
            int integers = floats > 0 ? 0 : size > Long.BYTES && size <= 2 * Long.BYTES ? 2 : 1;
            if (vector + floats > REGISTERS) {
                return insertion(index, REGISTERS - vector, words, true);
            } else if (general + integers > REGISTERS) {
                return insertion(index, REGISTERS - general, words, false);
            }
            vector += floats;
            general += integers;
        }
        return insertion(arguments.size(), REGISTERS - general, words, false);
    }

    private static Insertion insertion(int index, int fillers, long[] words, boolean asFloats) {
        List<MemoryLayout> layouts = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        for (int i = -fillers; i < words.length; i++) {
            long word = i < 0 ? 0 : words[i];
            layouts.add(asFloats ? ValueLayout.JAVA_DOUBLE : ValueLayout.JAVA_LONG);
            values.add(asFloats ? (Object) Double.longBitsToDouble(word) : (Object) word);
        }
        return new Insertion(index, layouts, values);
    }

    /** How many vector registers it takes: it must be up to four floats, or doubles, and nothing else. */
    private static int floatsIn(MemoryLayout argument) {
        List<MemoryLayout> scalars = new ArrayList<>();
        flatten(argument, scalars);
        for (MemoryLayout scalar : scalars) {
            boolean isFloat = scalar instanceof ValueLayout.OfFloat || scalar instanceof ValueLayout.OfDouble;
            if (!isFloat || scalar.byteSize() != scalars.getFirst().byteSize()) {
                return 0;
            }
        }
        return scalars.size() <= MAX_FLOAT_MEMBERS ? scalars.size() : 0;
    }

    private static void flatten(MemoryLayout layout, List<MemoryLayout> scalars) {
        if (layout instanceof GroupLayout group) {
            for (MemoryLayout member : group.memberLayouts()) {
                flatten(member, scalars);
            }
        } else if (layout instanceof SequenceLayout sequence) {
            for (long i = 0; i < Math.min(sequence.elementCount(), MAX_FLOAT_MEMBERS + 1); i++) {
                flatten(sequence.elementLayout(), scalars);
            }
        } else {
            scalars.add(layout);
        }
    }
}
