package dev.tenon.core.bind;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** An abstract method of an interface that a native function can stand behind. */
public final class BoundMethod {
    private static final String RULE =
            "parameters are primitives, MemorySegment or String, and results are primitives, "
                    + "MemorySegment or void";

    public final String name;

    /** With its interface's name, for messages. */
    public final String label;

    public final MethodType type;

    /** Narrow integers are passed as the {@code int} that they become in a register. */
    public final FunctionDescriptor descriptor;

    private BoundMethod(Method method, MethodType type) {
        this.type = type;
        name = method.getName();
        label = labelOf(method);
        MemoryLayout[] parameters = new MemoryLayout[type.parameterCount()];
        for (int i = 0; i < parameters.length; i++) {
            Class<?> parameter = type.parameterType(i);
            parameters[i] = isNarrow(parameter) ? ValueLayout.JAVA_INT : layoutOf(parameter);
        }
        descriptor = type.returnType() == void.class
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layoutOf(type.returnType()), parameters);
    }

    /** In a fixed order. Throws {@link IllegalArgumentException} with all that is wrong with the type. */
    static List<BoundMethod> allOf(Class<?> type) {
        if (!type.isInterface() || type.isSealed() || type.isHidden()) {
            throw new IllegalArgumentException("cannot bind " + type.getName() + ": it is "
                    + (type.isInterface() ? "sealed or hidden" : "not an interface"));
        }
        Map<String, BoundMethod> methods = new TreeMap<>();
        Set<String> faults = new TreeSet<>();
        for (Method method : type.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers()) && !isOfObject(method)) {
                MethodType methodType = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
                String fault = faultOf(methodType);
                if (fault != null) {
                    faults.add(labelOf(method).concat(fault));
                } else {
                    methods.putIfAbsent(keyOf(method), new BoundMethod(method, methodType));
                }
            }
        }
        if (!faults.isEmpty()) {
            throw new IllegalArgumentException("cannot bind " + String.join("; ", faults) + ": " + RULE);
        }
        return List.copyOf(methods.values());
    }

    /** Equal for a method and those that it overrides. */
    static String keyOf(Method method) {
        return keyOf(method.getName(), MethodType.methodType(method.getReturnType(), method.getParameterTypes()));
    }

    static String keyOf(String name, MethodType type) {
        return name.concat(type.toMethodDescriptorString());
    }

    private static String labelOf(Method method) {
        return String.join(".", method.getDeclaringClass().getSimpleName(), method.getName());
    }

    /** An interface may declare these again, as Comparator does, and every object has them. */
    private static boolean isOfObject(Method method) {
        return switch (method.getName()) {
            case "toString", "hashCode" -> method.getParameterCount() == 0;
            case "equals" -> Arrays.equals(method.getParameterTypes(), new Class<?>[] {Object.class});
            default -> false;
        };
    }

    private static @Nullable String faultOf(MethodType type) {
        for (Class<?> parameter : type.parameterList()) {
            if (!parameter.isPrimitive() && parameter != MemorySegment.class && parameter != String.class) {
                return ", which takes " + parameter.getSimpleName();
            }
        }
        Class<?> result = type.returnType();
        return result.isPrimitive() || result == MemorySegment.class
                ? null
                : ", which returns " + result.getSimpleName();
    }

    static boolean isNarrow(Class<?> type) {
        return type == boolean.class || type == byte.class || type == char.class || type == short.class;
    }

    /** A boolean comes as its byte, since IR may leave all but one bit of that undefined. */
    private static ValueLayout layoutOf(Class<?> type) {
        return switch (type.getName()) {
            case "boolean", "byte" -> ValueLayout.JAVA_BYTE;
            case "char" -> ValueLayout.JAVA_CHAR;
            case "short" -> ValueLayout.JAVA_SHORT;
            case "int" -> ValueLayout.JAVA_INT;
            case "long" -> ValueLayout.JAVA_LONG;
            case "float" -> ValueLayout.JAVA_FLOAT;
            case "double" -> ValueLayout.JAVA_DOUBLE;
            default -> ValueLayout.ADDRESS;
        };
    }
}
