package dev.tenon.platform.coff.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.host.Executor;
import java.lang.foreign.AddressLayout;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/** Turns a method into one that {@code win64_leave} can call: it reads its arguments from their slots. */
record Win64Upcall(Executor executor) {
    /** The address of the slots, and that of the four floating-point registers. The result is the bits of any type. */
    static final FunctionDescriptor DESCRIPTOR = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG);

    MethodHandle lower(MethodHandle target, FunctionDescriptor descriptor) {
        Win64Slots.check(descriptor);
        List<MemoryLayout> arguments = descriptor.argumentLayouts();
        int firstSlot = Win64Slots.returnsByAddress(descriptor) ? 1 : 0;
        MethodHandle call = MethodHandles.dropArguments(target, arguments.size(), long.class, long.class);
        for (int i = arguments.size() - 1; i >= 0; i--) {
            call = MethodHandles.foldArguments(call, i, reader(arguments.get(i), firstSlot + i));
        }
        MemoryLayout result = descriptor.returnLayout().orElse(null);
        if (result == null) {
            return call.asType(DESCRIPTOR.toMethodType());
        } else if (firstSlot == 0) {
            return MethodHandles.filterReturnValue(
                    call, bitsOf(result, target.type().returnType()));
        }
        MethodHandle store = MethodHandles.insertArguments(
                bound("store", long.class, long.class, MemorySegment.class, long.class), 0, result.byteSize());
        return MethodHandles.foldArguments(MethodHandles.dropArguments(store, 2, long.class), call);
    }

    /** Takes the two addresses. */
    private MethodHandle reader(MemoryLayout layout, int slot) {
        boolean floating = layout instanceof ValueLayout.OfFloat || layout instanceof ValueLayout.OfDouble;
        MethodHandle where = MethodHandles.insertArguments(
                own("addressOf", long.class, int.class, boolean.class, long.class, long.class),
                0,
                slot,
                floating && slot < Win64Slots.IN_REGISTERS);
        MethodHandle read = switch (layout) {
            case GroupLayout _, AddressLayout _ ->
                bound("segmentAt", MemorySegment.class, MemoryLayout.class, long.class)
                        .bindTo(layout);
            case ValueLayout.OfFloat _ -> bound("floatAt", float.class, long.class);
            case ValueLayout.OfDouble _ -> bound("doubleAt", double.class, long.class);
            default ->
                MethodHandles.explicitCastArguments(
                        bound("longAt", long.class, long.class),
                        MethodType.methodType(((ValueLayout) layout).carrier(), long.class));
        };
        return MethodHandles.filterReturnValue(where, read);
    }

    private static MethodHandle bitsOf(MemoryLayout layout, Class<?> carrier) {
        MethodHandles.Lookup lookup = MethodHandles.publicLookup();
        MethodHandle bits = switch (layout) {
            case GroupLayout _ -> own("contentsOf", long.class, MemorySegment.class);
            case AddressLayout _ -> own("pointerTo", long.class, MemorySegment.class);
            case ValueLayout.OfFloat _ ->
                Win64Slots.method(lookup, Float.class, "floatToRawIntBits", int.class, float.class);
            case ValueLayout.OfDouble _ ->
                Win64Slots.method(lookup, Double.class, "doubleToRawLongBits", long.class, double.class);
            default -> MethodHandles.identity(carrier);
        };
        return MethodHandles.explicitCastArguments(bits, MethodType.methodType(long.class, carrier));
    }

    private static MethodHandle own(String name, Class<?> result, Class<?>... parameters) {
        return Win64Slots.method(MethodHandles.lookup(), Win64Upcall.class, name, result, parameters);
    }

    private MethodHandle bound(String name, Class<?> result, Class<?>... parameters) {
        try {
            return MethodHandles.lookup().bind(this, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    @SuppressWarnings("unused")
    private static long addressOf(int slot, boolean inFloatRegister, long slots, long floats) {
        return (inFloatRegister ? floats : slots) + (long) slot * Long.BYTES;
    }

    private long longAt(long slot) {
        return executor.getLong(slot);
    }

    @SuppressWarnings("unused")
    private float floatAt(long slot) {
        return Float.intBitsToFloat((int) longAt(slot));
    }

    @SuppressWarnings("unused")
    private double doubleAt(long slot) {
        return Double.longBitsToDouble(longAt(slot));
    }

    @SuppressWarnings("unused")
    private MemorySegment segmentAt(MemoryLayout layout, long slot) {
        if (layout instanceof AddressLayout pointer) {
            long address = longAt(slot);
            long size = pointer.targetLayout().map(MemoryLayout::byteSize).orElse(0L);
            return executor.pointer(address, size);
        }
        return executor.contentsOf(Win64Slots.goesByAddress(layout) ? longAt(slot) : slot, layout.byteSize());
    }

    @SuppressWarnings("unused")
    private static long pointerTo(MemorySegment result) {
        return result.address();
    }

    /** The kernel's wrapper returns a structure in whole words. */
    @SuppressWarnings("unused")
    private static long contentsOf(MemorySegment result) {
        return result.get(ValueLayout.JAVA_LONG_UNALIGNED, 0);
    }

    @SuppressWarnings("unused")
    private long store(long size, MemorySegment result, long slots) {
        executor.write(longAt(slots), result.asSlice(0, size).toArray(ValueLayout.JAVA_BYTE));
        return longAt(slots);
    }
}
