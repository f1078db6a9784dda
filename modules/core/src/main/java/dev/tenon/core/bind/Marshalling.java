package dev.tenon.core.bind;

import dev.tenon.core.link.Callee;
import dev.tenon.core.link.Handles;
import dev.tenon.core.symbols.Prototype.Conversions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns a method's arguments into a C function's, and the result back. */
final class Marshalling {
    private Marshalling() {}

    /** A handle that takes a callee of this style, and then the method's arguments. */
    static MethodHandle handleFor(BoundMethod method, Callee.Style style, Conversions conversions) {
        MethodHandle call = style.handleFor(method.descriptor);
        boolean hasText = false;
        for (int i = 0; i < method.type.parameterCount(); i++) {
            Class<?> parameter = method.type.parameterType(i);
            hasText |= parameter == String.class;
            if (BoundMethod.isNarrow(parameter)) {
                MethodHandle widen =
                        own(conversions.otherSign().contains(i) ? "withOtherSign" : "widen", int.class, parameter);
                call = MethodHandles.filterArguments(call, i + 1, widen);
            }
        }
        if (method.type.returnType() == boolean.class) {
            String test = conversions.oneBitResult() ? "isOdd" : "isTrue";
            call = MethodHandles.filterReturnValue(call, own(test, boolean.class, byte.class));
        }
        return hasText ? copyingText(method, call) : call;
    }

    /** The copies share an arena that lasts as long as the call. */
    private static MethodHandle copyingText(BoundMethod method, MethodHandle call) {
        MethodHandle copy = own("copy", MemorySegment.class, String.class, Arena.class, String.class);
        MethodHandle body = MethodHandles.dropArguments(call, 0, Arena.class);
        for (int i = 0; i < method.type.parameterCount(); i++) {
            if (method.type.parameterType(i) == String.class) {
                int position = i + 2;
                MethodType merged = body.type().changeParameterType(position, String.class);
                int[] order = new int[merged.parameterCount() + 1];
                Arrays.setAll(order, at -> at < position ? at : at == position ? 0 : at - 1);
                MethodHandle copyOne = copy.bindTo("argument " + (i + 1) + " of " + method.label);
                body = MethodHandles.permuteArguments(
                        MethodHandles.collectArguments(body, position, copyOne), merged, order);
            }
        }
        return Handles.inArena(own("open", Arena.class, Object.class), body);
    }

    private static MethodHandle own(String name, Class<?> result, Class<?>... parameters) {
        return Handles.ofStatic(MethodHandles.lookup(), name, result, parameters);
    }

    static int widen(boolean value) {
        return value ? 1 : 0;
    }

    static int widen(byte value) {
        return value;
    }

    static int widen(char value) {
        return value;
    }

    static int widen(short value) {
        return value;
    }

    static int withOtherSign(boolean value) {
        return value ? -1 : 0;
    }

    static int withOtherSign(byte value) {
        return Byte.toUnsignedInt(value);
    }

    static int withOtherSign(char value) {
        return (short) value;
    }

    static int withOtherSign(short value) {
        return Short.toUnsignedInt(value);
    }

    static boolean isTrue(byte value) {
        return value != 0;
    }

    static boolean isOdd(byte value) {
        return (value & 1) != 0;
    }

    static Arena open(Object callee) {
        return ((Callee) callee).confinedArena();
    }

    static MemorySegment copy(String place, Arena arena, @Nullable String text) {
        if (text == null) {
            throw new NullPointerException(place + " is null");
        } else if (text.indexOf(0) >= 0) {
            throw new IllegalArgumentException(place + " has a NUL character, where C would end it");
        }
        return arena.allocateFrom(text);
    }
}
