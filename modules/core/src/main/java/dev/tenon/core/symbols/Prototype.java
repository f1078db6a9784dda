package dev.tenon.core.symbols;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.lang.invoke.MethodType;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * How a Java method calls a function. It refers to no class of the caller's, so a library may keep it.
 *
 * @param method the method's name with its interface's, for messages
 * @param type has only primitives, {@code MemorySegment} and {@code String}
 */
public record Prototype(String function, String method, MethodType type) {
    /**
     * What a call must do differently for a function from IR.
     *
     * @param otherSign the narrow parameters that the function expects with the other sign than their Java types have
     * @param oneBitResult whether only the lowest bit of a boolean result is defined
     */
    public record Conversions(Set<Integer> otherSign, boolean oneBitResult) {
        public static final Conversions NONE = new Conversions(Set.of(), false);

        public boolean isNone() {
            return otherSign.isEmpty() && !oneBitResult;
        }

        /** Whether a call that is made with these is right for a function that needs the others. */
        public boolean covers(@Nullable Conversions needed) {
            return needed != null && otherSign.equals(needed.otherSign) && (oneBitResult || !needed.oneBitResult);
        }
    }

    /** What it takes to call a function with this signature; null if it cannot be done. */
    public @Nullable Conversions conversionsFor(String signature) {
        int open = signature.indexOf(" (");
        String result = signature.substring(0, open);
        String list = signature.substring(open + 2, signature.length() - 1);
        String[] parameters = list.isEmpty() ? new String[0] : list.split(", ", -1);
        if (parameters.length != type.parameterCount() || !agrees(type.returnType(), result)) {
            return null;
        }
        Set<Integer> otherSign = new HashSet<>();
        for (int i = 0; i < parameters.length; i++) {
            Class<?> parameter = type.parameterType(i);
            if (!agrees(parameter, parameters[i])) {
                return null;
            }
            boolean signed = parameter == byte.class || parameter == short.class;
            boolean unsigned = parameter == char.class || parameter == boolean.class;
            if ((signed && parameters[i].endsWith("zeroext")) || (unsigned && parameters[i].endsWith("signext"))) {
                otherSign.add(i);
            }
        }
        return new Conversions(otherSign, type.returnType() == boolean.class && !result.endsWith("zeroext"));
    }

    private static boolean agrees(Class<?> javaType, String irType) {
        String own = irTypeOf(javaType);
        return irType.equals(own) || irType.equals(own + " signext") || irType.equals(own + " zeroext");
    }

    private static String irTypeOf(Class<?> javaType) {
        return switch (javaType.getName()) {
            case "boolean" -> "i1";
            case "byte" -> "i8";
            case "short", "char" -> "i16";
            case "int" -> "i32";
            case "long" -> "i64";
            case "float", "double", "void" -> javaType.getName();
            default -> "ptr";
        };
    }

    /** The problem with a unit in which the function has a signature that the method cannot call. */
    public Problem disagreement(Origin unit, String signature, Problem.Kind kind, String... notes) {
        StringJoiner own = new StringJoiner(", ", irTypeOf(type.returnType()) + " (", ")");
        for (Class<?> parameter : type.parameterList()) {
            own.add(irTypeOf(parameter));
        }
        String message = "'" + function + "' is " + signature + ", but " + method + " calls it as " + own;
        return unit.problem(kind, function, message, notes);
    }
}
