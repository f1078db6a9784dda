package dev.tenon.tests.support;

import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.MemoryLayout.unionLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Calls and upcalls with seeded signatures, against what a C compiler makes of them. The C side moves each value between
 * its parameter and a slot in memory. It uses no test library, so that it can run on an emulated machine.
 */
public final class RandomSignatures {
    private static final int SLOT = 64;
    private static final int MOST = 14;

    private record Type(String inC, MemoryLayout layout) {}

    private static final List<Type> TYPES = List.of(
            new Type("signed char", JAVA_BYTE),
            new Type("short", JAVA_SHORT),
            new Type("int", JAVA_INT),
            new Type("long", JAVA_LONG),
            new Type("float", JAVA_FLOAT),
            new Type("double", JAVA_DOUBLE),
            new Type("struct { char a[3]; }", structLayout(sequenceLayout(3, JAVA_BYTE))),
            new Type("struct { float a, b, c; }", structLayout(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT)),
            new Type("struct { float a; int b; }", structLayout(JAVA_FLOAT, JAVA_INT)),
            new Type("struct { double a; long b; }", structLayout(JAVA_DOUBLE, JAVA_LONG)),
            new Type("struct { long a; float b[2]; }", structLayout(JAVA_LONG, sequenceLayout(2, JAVA_FLOAT))),
            new Type("struct { int a[3]; }", structLayout(sequenceLayout(3, JAVA_INT))),
            new Type("union { float a[2]; float b; }", unionLayout(sequenceLayout(2, JAVA_FLOAT), JAVA_FLOAT)),
            new Type("union { double a; int b; }", unionLayout(JAVA_DOUBLE, JAVA_INT)),
            new Type("struct { double a[4]; }", structLayout(sequenceLayout(4, JAVA_DOUBLE))),
            new Type("struct { float a[5]; }", structLayout(sequenceLayout(5, JAVA_FLOAT))),
            new Type("struct { long a[5]; }", structLayout(sequenceLayout(5, JAVA_LONG))));

    /** For each signature, the types of its result and then of its parameters. */
    private final List<int[]> signatures = new ArrayList<>();

    private final SplittableRandom random = new SplittableRandom(64);

    public RandomSignatures(int count) {
        for (int i = 0; i < count; i++) {
            signatures.add(
                    random.ints(2 + random.nextInt(MOST), 0, TYPES.size()).toArray());
        }
    }

    public String source() {
        StringBuilder source = new StringBuilder("extern char slots[][" + SLOT + "];\n");
        for (int type = 0; type < TYPES.size(); type++) {
            source.append("typedef %s t%d;\n".formatted(TYPES.get(type).inC, type));
        }
        for (int i = 0; i < signatures.size(); i++) {
            int[] types = signatures.get(i);
            StringJoiner parameters = new StringJoiner(", ");
            StringJoiner loads = new StringJoiner(", ");
            StringBuilder stores = new StringBuilder();
            for (int at = 1; at < types.length; at++) {
                parameters.add("t" + types[at] + " p" + at);
                loads.add(slot(types, at));
                stores.append(slot(types, at)).append(" = p").append(at).append("; ");
            }
            source.append(
                    "t%d down%d(%s) { %sreturn %s; }\n".formatted(types[0], i, parameters, stores, slot(types, 0)));
            source.append("void up%d(t%d (*f)(%s)) { %s = f(%s); }\n"
                    .formatted(i, types[0], parameters, slot(types, 0), loads));
        }
        return source.toString();
    }

    private static String slot(int[] types, int at) {
        return "*(t" + types[at] + " *)slots[" + at + "]";
    }

    /** Links the compiled source, and returns the calls that went wrong. */
    public List<String> faultsOf(Session session, Path object) throws Throwable {
        List<String> faults = new ArrayList<>();
        try (Arena arena = session.newArena();
                Library library = session.newLibrary("signatures")) {
            MemorySegment slots = arena.allocate(SLOT * (MOST + 2L), SLOT);
            library.define("slots", slots);
            library.add(object);
            for (int i = 0; i < signatures.size(); i++) {
                List<MemoryLayout> layouts = Arrays.stream(signatures.get(i))
                        .mapToObj(type -> TYPES.get(type).layout)
                        .toList();
                FunctionDescriptor descriptor = FunctionDescriptor.of(
                        layouts.getFirst(), layouts.subList(1, layouts.size()).toArray(MemoryLayout[]::new));
                if (!callsDown(library, "down" + i, descriptor, layouts, slots)) {
                    faults.add("down" + i + descriptor);
                }
                if (!callsUp(library, "up" + i, descriptor, layouts, slots)) {
                    faults.add("up" + i + descriptor);
                }
            }
        }
        return faults;
    }

    /** No byte is large, so no value is a NaN. */
    private MemorySegment anyValues() {
        MemorySegment values = Arena.ofAuto().allocate(SLOT * (MOST + 2L), SLOT);
        for (long at = 0; at < values.byteSize(); at++) {
            values.set(JAVA_BYTE, at, (byte) (1 + random.nextInt(100)));
        }
        return values;
    }

    private boolean callsDown(
            Library library,
            String name,
            FunctionDescriptor descriptor,
            List<MemoryLayout> layouts,
            MemorySegment slots)
            throws Throwable {
        MemorySegment values = anyValues();
        slots.fill((byte) 0).copyFrom(values.asSlice(0, SLOT));
        List<Object> arguments =
                new ArrayList<>(layouts.getFirst() instanceof GroupLayout ? List.of(Arena.ofAuto()) : List.of());
        for (int at = 1; at < layouts.size(); at++) {
            arguments.add(load(values, at, layouts.get(at)));
        }
        Object result = library.downcall(library.findOrThrow(name), descriptor).invokeWithArguments(arguments);
        store(slots.asSlice(0, SLOT).fill((byte) 0), 0, layouts.getFirst(), result);
        return agree(values, slots, layouts);
    }

    private boolean callsUp(
            Library library,
            String name,
            FunctionDescriptor descriptor,
            List<MemoryLayout> layouts,
            MemorySegment slots)
            throws Throwable {
        MemorySegment values = anyValues();
        slots.copyFrom(values).asSlice(0, SLOT).fill((byte) 0);
        Function<Object[], Object> body = arguments -> {
            slots.fill((byte) 0);
            for (int at = 1; at < layouts.size(); at++) {
                store(slots, at, layouts.get(at), arguments[at - 1]);
            }
            return load(values, 0, layouts.getFirst());
        };
        MethodHandle target = MethodHandles.publicLookup()
                .findVirtual(Function.class, "apply", MethodType.genericMethodType(1))
                .bindTo(body)
                .asCollector(Object[].class, layouts.size() - 1)
                .asType(descriptor.toMethodType());
        library.downcall(library.findOrThrow(name), FunctionDescriptor.ofVoid(ValueLayout.ADDRESS))
                .invoke(library.upcall(target, descriptor, Throwable::printStackTrace));
        return agree(values, slots, layouts);
    }

    private static Object load(MemorySegment slots, long at, MemoryLayout layout) {
        return layout instanceof ValueLayout scalar
                ? scalar.varHandle().get(slots, at * SLOT)
                : slots.asSlice(at * SLOT, layout);
    }

    private static void store(MemorySegment slots, long at, MemoryLayout layout, Object value) {
        if (layout instanceof ValueLayout scalar) {
            scalar.varHandle().set(slots, at * SLOT, value);
        } else {
            slots.asSlice(at * SLOT, layout).copyFrom((MemorySegment) value);
        }
    }

    private static boolean agree(MemorySegment expected, MemorySegment actual, List<MemoryLayout> layouts) {
        return IntStream.range(0, layouts.size())
                .allMatch(at -> expected.asSlice((long) at * SLOT, layouts.get(at))
                                .mismatch(actual.asSlice((long) at * SLOT, layouts.get(at)))
                        < 0);
    }
}
