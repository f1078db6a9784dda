package dev.tenon.host.executor;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The Java methods that an executor may call, by number. A number is never used again. */
public final class RemoteUpcalls implements Exchange.UpcallServer {
    private static final int RESULT_WORDS = 6;

    /** After the upcall's number and the registers. */
    private static final int STACK_POINTER = 1 + Places.GENERALS + Places.VECTORS;

    private record Target(MethodHandle method, Places places) {}

    private final RemoteProcess process;
    private final Map<Long, Target> targets = new ConcurrentHashMap<>();
    private final AtomicLong numbers = new AtomicLong();

    RemoteUpcalls(RemoteProcess process) {
        this.process = process;
    }

    /** Where a stub is to jump, with the number in r10 or x17. */
    public long entry() {
        return process.service(Control.Service.UPCALL_ENTRY);
    }

    /** Returns its number. If the method throws, the executor is ended. */
    public long add(MethodHandle method, FunctionDescriptor descriptor) {
        MethodHandle generic = method.asType(descriptor.toMethodType())
                .asSpreader(Object[].class, descriptor.argumentLayouts().size())
                .asType(MethodType.methodType(Object.class, Object[].class));
        long number = numbers.incrementAndGet();
        targets.put(number, new Target(generic, new Places(descriptor)));
        return number;
    }

    public void remove(long number) {
        targets.remove(number);
    }

    boolean isEmpty() {
        return targets.isEmpty();
    }

    void clear() {
        targets.clear();
    }

    /** One that comes after its method has gone returns zeros. */
    @Override
    public long[] serve(Channel channel) {
        long[] results = new long[RESULT_WORDS];
        Target target = targets.get(channel.word(0));
        if (target == null) {
            return results;
        }
        // The method may use the channel itself.
        long[] words = new long[STACK_POINTER + 1 + target.places.stackWords];
        for (int i = 0; i <= STACK_POINTER; i++) {
            words[i] = channel.word(i);
        }
        if (target.places.stackWords > 0) {
            process.read(words[STACK_POINTER], MemorySegment.ofArray(words).asSlice((STACK_POINTER + 1L) * Long.BYTES));
        }
        try (Arena structures = Arena.ofConfined()) {
            Object[] arguments = new Object[target.places.arguments.size()];
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = argument(target.places.arguments.get(i), words, structures);
            }
            putResult(target.places.result, (Object) target.method.invokeExact(arguments), words, results);
            return results;
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("an upcall threw", e);
        }
    }

    private Object argument(Places.Value place, long[] words, Arena structures) {
        if (place.layout() instanceof ValueLayout scalar) {
            return Bits.scalar(scalar, words[wordOf(place.pieces().getFirst())], process.pointers);
        }
        MemorySegment structure = structures.allocate(place.layout());
        for (Places.Piece piece : place.pieces()) {
            if (place.byAddress()) {
                process.read(words[wordOf(piece)], structure);
            } else {
                Bits.put(words[wordOf(piece)], piece, structure);
            }
        }
        return structure;
    }

    private void putResult(Places.@Nullable Value place, Object value, long[] words, long[] results) {
        for (Places.Piece piece : place == null ? List.<Places.Piece>of() : place.pieces()) {
            if (Objects.requireNonNull(place).byAddress()) {
                results[0] = words[wordOf(piece)];
                process.write(
                        results[0],
                        ((MemorySegment) value).asSlice(0, place.layout().byteSize()));
            } else {
                results[Bits.resultWord(piece)] = Bits.of(place, piece, value);
            }
        }
    }

    private static int wordOf(Places.Piece piece) {
        return 1
                + piece.index()
                + switch (piece.kind()) {
                    case GENERAL -> 0;
                    case VECTOR -> Places.GENERALS;
                    case STACK -> STACK_POINTER;
                };
    }
}
