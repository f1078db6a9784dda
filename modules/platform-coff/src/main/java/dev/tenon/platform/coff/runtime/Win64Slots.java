package dev.tenon.platform.coff.runtime;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Win64 gives every argument one slot of eight bytes. A structure that is not the size of an integer goes by address. */
final class Win64Slots {
    /** So many slots are also in registers. */
    static final int IN_REGISTERS = 4;

    private Win64Slots() {}

    static boolean goesByAddress(MemoryLayout layout) {
        return layout instanceof GroupLayout
                && (layout.byteSize() > Long.BYTES || Long.bitCount(layout.byteSize()) != 1);
    }

    /** Whether the caller passes, before the arguments, the address for the result. */
    static boolean returnsByAddress(FunctionDescriptor descriptor) {
        return descriptor.returnLayout().filter(Win64Slots::goesByAddress).isPresent();
    }

    /** The integer that has the size of a structure which does not go by address. */
    static ValueLayout integerFor(MemoryLayout layout) {
        return switch ((int) layout.byteSize()) {
            case Byte.BYTES -> ValueLayout.JAVA_BYTE;
            case Short.BYTES -> ValueLayout.JAVA_SHORT;
            case Integer.BYTES -> ValueLayout.JAVA_INT;
            default -> ValueLayout.JAVA_LONG;
        };
    }

    static void check(FunctionDescriptor descriptor) {
        for (MemoryLayout layout : descriptor
                .appendArgumentLayouts(descriptor.returnLayout().orElse(ValueLayout.JAVA_INT))
                .argumentLayouts()) {
            if (!(layout instanceof ValueLayout) && !(layout instanceof GroupLayout)) {
                throw new IllegalArgumentException("a function cannot take or return " + layout);
            }
        }
    }

    static MethodHandle method(
            MethodHandles.Lookup lookup, Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
        try {
            return lookup.findStatic(owner, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }
}
