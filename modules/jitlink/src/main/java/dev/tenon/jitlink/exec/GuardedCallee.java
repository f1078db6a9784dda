package dev.tenon.jitlink.exec;

import dev.tenon.core.link.Callee;
import dev.tenon.core.link.Handles;
import dev.tenon.host.Downcalls;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.machine.Machine.Insertion;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/**
 * A function that is called through the frame in guard_frame.S.
 *
 * @param frame the executor's entry for that frame
 * @param guard its {@code struct guard}
 */
record GuardedCallee(Executor executor, Style style, Object frame, MemorySegment guard) implements Callee {
    /** For one kind of executor on one machine. */
    static final class ThroughFrame implements Style {
        private final Downcalls downcalls;
        private final Machine machine;

        ThroughFrame(Downcalls downcalls, Machine machine) {
            this.downcalls = downcalls;
            this.machine = machine;
        }

        @Override
        public MethodHandle handleFor(FunctionDescriptor descriptor) {
            Insertion guard = machine.firstOnStack(descriptor, Guard.words(0, 0, 0, 0));
            List<MemoryLayout> added = guard.layouts();
            MethodHandle call = downcalls.handleFor(
                    descriptor.insertArgumentLayouts(guard.index(), added.toArray(new MemoryLayout[0])));
            // The guard is one structure, or else the last words of what is added. Those before it fill registers.
            boolean whole = added.getLast() instanceof GroupLayout;
            int parts = whole ? 1 : Guard.WORDS;
            int at = 1 + guard.index();
            call = MethodHandles.insertArguments(
                    call, at, guard.values().subList(0, added.size() - parts).toArray());
            MethodHandle[] filters = new MethodHandle[at + parts];
            filters[0] = getter("frameOf", Object.class, Object.class);
            for (int part = 0; part < parts; part++) {
                filters[at + part] =
                        whole ? getter("bytesOf", MemorySegment.class, Object.class) : wordAs(added.getLast(), part);
            }
            int[] order = new int[call.type().parameterCount()];
            for (int i = 0; i < order.length; i++) {
                order[i] = i < at ? i : i < at + parts ? 0 : i - parts;
            }
            MethodType type = descriptor.toMethodType().insertParameterTypes(0, Object.class);
            return GuardedCalls.throwingWhatIsReported(
                    MethodHandles.permuteArguments(MethodHandles.filterArguments(call, 0, filters), type, order));
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof ThroughFrame that
                    && downcalls.equals(that.downcalls)
                    && machine.equals(that.machine);
        }

        @Override
        public int hashCode() {
            return downcalls.hashCode();
        }
    }

    @Override
    public Arena confinedArena() {
        return executor.confinedArena();
    }

    private static MethodHandle getter(String name, Class<?> result, Class<?>... parameters) {
        return Handles.ofStatic(MethodHandles.lookup(), name, result, parameters);
    }

    /** A word goes as a double where only those are past the registers. */
    private static MethodHandle wordAs(MemoryLayout layout, int index) {
        MethodHandle word = layout instanceof ValueLayout.OfDouble
                ? getter("doubleOf", double.class, Object.class, int.class)
                : getter("wordOf", long.class, Object.class, int.class);
        return MethodHandles.insertArguments(word, 1, index);
    }

    static double doubleOf(Object callee, int index) {
        return Double.longBitsToDouble(wordOf(callee, index));
    }

    static Object frameOf(Object callee) {
        return ((GuardedCallee) callee).frame;
    }

    static MemorySegment bytesOf(Object callee) {
        return ((GuardedCallee) callee).guard;
    }

    static long wordOf(Object callee, int index) {
        return ((GuardedCallee) callee).guard.getAtIndex(ValueLayout.JAVA_LONG, index);
    }
}
