package dev.tenon.host.executor;

import dev.tenon.core.link.Handles;
import java.lang.foreign.AddressLayout;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What stands behind a downcall handle for an executor. It serves every executor, and any function of one signature. */
final class RemoteDowncall {
    private static final MethodHandle INVOKE = Handles.ofStatic(
            MethodHandles.lookup(), "invoke", Object.class, RemoteDowncall.class, Object.class, Object[].class);

    /** A function, with the segment that must be usable for it to be called, or with its scope. */
    record Entry(
            RemoteProcess process,
            long function,
            @Nullable MemorySegment segment,
            @Nullable Hold scope) {}

    private final Places places;
    private final boolean returnsStructure;
    private final boolean capturesErrno;
    private final int firstArgument;
    private final boolean hasPointers;
    private final boolean needsCopies;

    private RemoteDowncall(FunctionDescriptor descriptor, Linker.Option... options) {
        places = new Places(descriptor);
        returnsStructure = descriptor.returnLayout().orElse(null) instanceof GroupLayout;
        capturesErrno = options.length > 0 && List.of(options).contains(Linker.Option.captureCallState("errno"));
        firstArgument = (returnsStructure ? 1 : 0) + (capturesErrno ? 1 : 0);
        boolean pointers = false;
        boolean copies = places.result != null && places.result.byAddress();
        for (Places.Value argument : places.arguments) {
            pointers |= argument.layout() instanceof AddressLayout;
            copies |= argument.byAddress();
        }
        hasPointers = pointers;
        needsCopies = copies;
    }

    /** Has the type that the JDK's would, but takes an {@link Entry} first. */
    static MethodHandle handleFor(FunctionDescriptor descriptor, Linker.Option... options) {
        RemoteDowncall call = new RemoteDowncall(descriptor, options);
        MethodType type = descriptor.toMethodType();
        type = call.capturesErrno ? type.insertParameterTypes(0, MemorySegment.class) : type;
        type = call.returnsStructure ? type.insertParameterTypes(0, SegmentAllocator.class) : type;
        return INVOKE.bindTo(call)
                .asCollector(Object[].class, type.parameterCount())
                .asType(type.insertParameterTypes(0, Object.class));
    }

    static @Nullable Object invoke(RemoteDowncall call, Object function, Object[] arguments) {
        Entry entry = (Entry) function;
        Pointers pointers = entry.process.pointers;
        @Nullable Hold[] holds = new Hold[call.hasPointers ? 1 + call.places.arguments.size() : 1];
        try {
            if (entry.segment != null) {
                holds[0] = pointers.acquire(entry.segment);
            } else if (entry.scope != null) {
                entry.scope.acquire();
                holds[0] = entry.scope;
            }
            for (int i = 1; i < holds.length; i++) {
                if (call.places.arguments.get(i - 1).layout() instanceof AddressLayout) {
                    holds[i] = pointers.acquire((MemorySegment) arguments[call.firstArgument + i - 1]);
                }
            }
            try (Arena copies = call.needsCopies ? entry.process.confinedArena() : null) {
                return call.call(entry, arguments, copies);
            }
        } finally {
            for (Hold hold : holds) {
                if (hold != null) {
                    hold.release();
                }
            }
        }
    }

    private @Nullable Object call(Entry entry, Object[] arguments, @Nullable Arena copies) {
        long[] words = new long[1 + places.generals + places.vectors + places.stackWords];
        words[0] = entry.function;
        for (int i = 0; i < places.arguments.size(); i++) {
            Places.Value place = places.arguments.get(i);
            Object argument = arguments[firstArgument + i];
            if (place.byAddress()) {
                MemorySegment copy = Objects.requireNonNull(copies).allocate(place.layout());
                MemorySegment.copy((MemorySegment) argument, 0, copy, 0, copy.byteSize());
                words[wordOf(place.pieces().getFirst())] = copy.address();
            } else {
                for (Places.Piece piece : place.pieces()) {
                    words[wordOf(piece)] = Bits.of(place, piece, argument);
                }
            }
        }
        Places.Value result = places.result;
        MemorySegment structure =
                result != null && returnsStructure ? ((SegmentAllocator) arguments[0]).allocate(result.layout()) : null;
        MemorySegment room = null;
        if (result != null && result.byAddress()) {
            room = Objects.requireNonNull(copies).allocate(result.layout());
            words[wordOf(result.pieces().getFirst())] = room.address();
        }

        long[] results = entry.process.callForUser(words, places.generals, places.vectors);

        if (capturesErrno) {
            ((MemorySegment) arguments[firstArgument - 1])
                    .set(ValueLayout.JAVA_INT, 0, (int) results[RemoteProcess.ERRNO]);
        }
        if (result == null) {
            return null;
        } else if (structure == null) {
            long word = results[Bits.resultWord(result.pieces().getFirst())];
            return Bits.scalar((ValueLayout) result.layout(), word, entry.process.pointers);
        } else if (room != null) {
            return structure.copyFrom(room);
        }
        for (Places.Piece piece : result.pieces()) {
            Bits.put(results[Bits.resultWord(piece)], piece, structure);
        }
        return structure;
    }

    private int wordOf(Places.Piece piece) {
        return 1
                + piece.index()
                + switch (piece.kind()) {
                    case GENERAL -> 0;
                    case VECTOR -> places.generals;
                    case STACK -> places.generals + places.vectors;
                };
    }
}
