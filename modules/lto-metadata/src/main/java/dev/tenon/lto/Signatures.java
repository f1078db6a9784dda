package dev.tenon.lto;

import dev.tenon.lto.ParameterAttributes.Attribute;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Spells the signatures of the functions that a module defines for others. See {@link Bitcode#signatureOf}. */
final class Signatures {
    private static final int C = 0;
    private static final int FAST = 8;
    private static final int X86_64_SYSV = 78;
    private static final int WIN64 = 79;

    private Signatures() {}

    static void addTo(Map<String, String> byIrName, IrModule module) {
        Map<List<Long>, String> spelled = new HashMap<>();
        for (GlobalValue global : module.globals()) {
            if (global.kind() == GlobalValue.Kind.VARIABLE
                    || global.isUndefined()
                    || global.linkage().isLocal()) {
                continue;
            }
            GlobalValue function = module.objectOf(global);
            if (function == null || !module.types().isFunction(function.type())) {
                continue;
            }
            List<Long> key = List.of(function.type(), function.attributes(), function.callingConvention());
            String signature = spelled.get(key);
            if (signature == null) {
                signature = spell(module, function);
                spelled.put(key, signature);
            }
            byIrName.putIfAbsent(module.nameOf(global), signature);
        }
    }

    private static String spell(IrModule module, GlobalValue function) {
        Types types = module.types();
        Map<Long, Attribute> attributes = module.parameterAttributes().of(function);
        StringJoiner list = new StringJoiner(", ", " (", ")");
        long[] parameters = types.parameters(function.type());
        for (int i = 0; i < parameters.length; i++) {
            list.add(spell(types, parameters[i], attributes.get(i + 1L)));
        }
        if (types.isVariadic(function.type())) {
            list.add("...");
        }
        return conventionOf(module, function)
                + spell(types, types.result(function.type()), attributes.get(ParameterAttributes.RESULT))
                + list;
    }

    private static String spell(Types types, long type, @Nullable Attribute attribute) {
        return attribute == null ? types.spell(type) : types.spell(type) + " " + attribute.kind().keyword;
    }

    private static String conventionOf(IrModule module, GlobalValue function) {
        long convention = function.callingConvention();
        long own = module.triple().format() == Triple.ObjectFormat.COFF ? WIN64 : X86_64_SYSV;
        if (convention == C || convention == own) {
            return "";
        }
        return convention == FAST ? "fastcc " : "cc" + convention + " ";
    }
}
