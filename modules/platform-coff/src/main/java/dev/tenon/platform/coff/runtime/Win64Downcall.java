package dev.tenon.platform.coff.runtime;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.link.Handles;
import dev.tenon.host.Executor;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Makes a handle for a Win64 function out of the JDK's for {@code win64_enter}. With System V's six registers used up,
 * every slot goes on the stack as an integer, where Win64 wants it. A variadic function needs nothing more.
 */
final class Win64Downcall {
    private static final int UNUSED_REGISTERS = 5;
    private static final int COPY_ALIGNMENT = 16;

    private Win64Downcall() {}

    /** Only {@code win64_enter_guarded} reads the number of slots, and the function that reports a failure. */
    static MethodHandle of(
            Executor executor,
            MemorySegment enter,
            long report,
            MemorySegment function,
            FunctionDescriptor descriptor,
            Linker.Option[] options) {
        Linker.Option[] fixed =
                withoutVariadic(options, descriptor.argumentLayouts().size());
        // The function is an argument, so its scope guards the call.
        MethodHandle call = of(descriptor, ADDRESS, lowered -> executor.downcall(enter, lowered, fixed));

        int leading =
                call.type().parameterCount() - descriptor.argumentLayouts().size() - 2;
        call = MethodHandles.insertArguments(call, leading, function, report);
        MethodHandle open = own("open", Arena.class, Executor.class).bindTo(executor);
        for (int i = 0; i < descriptor.argumentLayouts().size(); i++) {
            MemoryLayout argument = descriptor.argumentLayouts().get(i);
            if (argument instanceof GroupLayout && Win64Slots.goesByAddress(argument)) {
                call = Handles.inArena(open, passingCopy(call, leading + i, argument));
            }
        }
        if (executor.isIsolated() && Win64Slots.returnsByAddress(descriptor)) {
            call = Handles.inArena(open, returningCopy(call));
        }
        return call;
    }

    /**
     * A handle that takes the function, in this layout, and the function that reports a failure just before the
     * descriptor's arguments. It makes no copy of a structure that goes by address.
     *
     * @param linker makes the handle for {@code win64_enter} with a descriptor
     */
    static MethodHandle of(
            FunctionDescriptor descriptor, ValueLayout function, Function<FunctionDescriptor, MethodHandle> linker) {
        Win64Slots.check(descriptor);
        List<MemoryLayout> arguments = descriptor.argumentLayouts();
        boolean hiddenResult = Win64Slots.returnsByAddress(descriptor);
        List<MemoryLayout> slots = new ArrayList<>(hiddenResult ? List.of(ADDRESS) : List.of());
        arguments.forEach(argument -> slots.add(slotFor(argument)));
        int padding = Math.max(0, Win64Slots.IN_REGISTERS - slots.size());

        List<MemoryLayout> lowered = new ArrayList<>(List.of(function));
        lowered.addAll(Collections.nCopies(UNUSED_REGISTERS, JAVA_LONG));
        lowered.addAll(slots);
        lowered.addAll(Collections.nCopies(padding, JAVA_LONG));
        MethodHandle call = linker.apply(describe(descriptor, hiddenResult, lowered));
        int leading = call.type().parameterCount() - lowered.size();
        call = MethodHandles.insertArguments(
                call,
                call.type().parameterCount() - padding,
                Collections.nCopies(padding, 0L).toArray());
        call = MethodHandles.insertArguments(call, leading + 3, 0L, 0L, 0L);
        call = MethodHandles.insertArguments(call, leading + 1, (long) slots.size() + padding);
        if (hiddenResult) {
            call = allocatingResult(call, leading + 2, descriptor.returnLayout().orElseThrow());
        }
        int first = call.type().parameterCount() - arguments.size();
        for (int i = 0; i < arguments.size(); i++) {
            call = passing(call, first + i, arguments.get(i));
        }
        return call;
    }

    private static MemoryLayout slotFor(MemoryLayout argument) {
        return switch (argument) {
            case ValueLayout.OfFloat _ -> JAVA_INT;
            case ValueLayout.OfDouble _ -> JAVA_LONG;
            case GroupLayout _ -> Win64Slots.goesByAddress(argument) ? ADDRESS : Win64Slots.integerFor(argument);
            default -> argument;
        };
    }

    /** A small structure returns in rax whatever it holds, as for System V one does that holds an integer. */
    private static FunctionDescriptor describe(
            FunctionDescriptor descriptor, boolean hiddenResult, List<MemoryLayout> lowered) {
        MemoryLayout[] arguments = lowered.toArray(MemoryLayout[]::new);
        MemoryLayout result = hiddenResult ? null : descriptor.returnLayout().orElse(null);
        if (result == null) {
            return FunctionDescriptor.ofVoid(arguments);
        }
        return FunctionDescriptor.of(
                result instanceof GroupLayout ? MemoryLayout.structLayout(Win64Slots.integerFor(result)) : result,
                arguments);
    }

    /** An option does not tell its kind, but can be compared. */
    private static Linker.Option[] withoutVariadic(Linker.Option[] options, int count) {
        List<Linker.Option> others = new ArrayList<>(List.of(options));
        IntStream.rangeClosed(0, count).forEach(index -> others.remove(Linker.Option.firstVariadicArg(index)));
        return others.toArray(Linker.Option[]::new);
    }

    /** Turns the parameter for the result's address into a first one for an allocator, as the JDK's handles have. */
    private static MethodHandle allocatingResult(MethodHandle call, int position, MemoryLayout result) {
        MethodType type = call.type();
        int[] order = IntStream.range(0, type.parameterCount())
                .map(i -> i == position ? 0 : i < position ? i + 1 : i)
                .toArray();
        MethodType resultFirst =
                type.dropParameterTypes(position, position + 1).insertParameterTypes(0, MemorySegment.class);
        MethodHandle giveBack = MethodHandles.dropArguments(
                MethodHandles.identity(MemorySegment.class),
                1,
                resultFirst.dropParameterTypes(0, 1).parameterList());
        MethodHandle allocate = own("allocate", MemorySegment.class, MemoryLayout.class, SegmentAllocator.class);
        return MethodHandles.filterArguments(
                MethodHandles.foldArguments(giveBack, MethodHandles.permuteArguments(call, resultFirst, order)),
                0,
                allocate.bindTo(result));
    }

    private static MethodHandle passing(MethodHandle call, int position, MemoryLayout argument) {
        MethodHandles.Lookup lookup = MethodHandles.publicLookup();
        return switch (argument) {
            case ValueLayout.OfFloat _ ->
                MethodHandles.filterArguments(
                        call,
                        position,
                        Win64Slots.method(lookup, Float.class, "floatToRawIntBits", int.class, float.class));
            case ValueLayout.OfDouble _ ->
                MethodHandles.filterArguments(
                        call,
                        position,
                        Win64Slots.method(lookup, Double.class, "doubleToRawLongBits", long.class, double.class));
            case GroupLayout _ when Win64Slots.goesByAddress(argument) -> call;
            case GroupLayout _ -> {
                VarHandle field =
                        Win64Slots.integerFor(argument).withByteAlignment(1).varHandle();
                MethodHandle read =
                        MethodHandles.insertArguments(field.toMethodHandle(VarHandle.AccessMode.GET), 1, 0L);
                yield MethodHandles.filterArguments(call, position, read);
            }
            default -> call;
        };
    }

    /** The function may change what it is given, so that is a copy, in an arena that comes first. */
    private static MethodHandle passingCopy(MethodHandle call, int position, MemoryLayout argument) {
        MethodType type = call.type();
        MethodHandle copy = own("copy", MemorySegment.class, MemoryLayout.class, Arena.class, MemorySegment.class);
        int[] order = IntStream.rangeClosed(0, type.parameterCount())
                .map(i -> i == position ? 0 : i < position ? i + 1 : i)
                .toArray();
        return MethodHandles.permuteArguments(
                MethodHandles.collectArguments(call, position, copy.bindTo(argument)),
                type.insertParameterTypes(0, Arena.class),
                order);
    }

    /** Another process cannot write to the caller's memory, so the result goes to the arena first. */
    private static MethodHandle returningCopy(MethodHandle call) {
        MethodHandle keep = own("keep", MemorySegment.class, SegmentAllocator.class, MemorySegment.class);
        MethodHandle both =
                MethodHandles.collectArguments(keep, 1, call.asType(call.type().changeParameterType(0, Arena.class)));
        int[] order = IntStream.range(0, both.type().parameterCount())
                .map(i -> i < 2 ? 1 - i : i)
                .toArray();
        return MethodHandles.permuteArguments(both, call.type().insertParameterTypes(0, Arena.class), order);
    }

    @SuppressWarnings("unused")
    private static MemorySegment keep(SegmentAllocator allocator, MemorySegment result) {
        return allocator.allocate(result.byteSize(), Long.BYTES).copyFrom(result);
    }

    private static MethodHandle own(String name, Class<?> result, Class<?>... parameters) {
        return Win64Slots.method(MethodHandles.lookup(), Win64Downcall.class, name, result, parameters);
    }

    @SuppressWarnings("unused")
    private static MemorySegment allocate(MemoryLayout layout, SegmentAllocator allocator) {
        MemorySegment result = allocator.allocate(layout);
        if (!result.isNative()) {
            throw new IllegalArgumentException("a Win64 function writes a structure of this size to native memory");
        }
        return result.asSlice(0, layout.byteSize());
    }

    @SuppressWarnings("unused")
    private static MemorySegment copy(MemoryLayout layout, Arena arena, MemorySegment value) {
        return arena.allocate(Math.max(1, layout.byteSize()), Math.max(COPY_ALIGNMENT, layout.byteAlignment()))
                .copyFrom(value.asSlice(0, layout.byteSize()));
    }

    @SuppressWarnings("unused")
    private static Arena open(Executor executor) {
        return executor.confinedArena();
    }
}
