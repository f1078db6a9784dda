package dev.tenon.lto;

import dev.tenon.lto.ParameterAttributes.Attribute;
import java.util.Map;
import java.util.OptionalLong;

/** Counts the bytes of a function's arguments, which Microsoft's calling conventions append to its name. */
final class ArgumentBytes {
    private ArgumentBytes() {}

    /** The count, or nothing for a variadic function that has arguments: there the caller pops them. */
    static OptionalLong of(IrModule module, GlobalValue function) {
        Map<Long, Attribute> attributes = module.parameterAttributes().of(function);
        Types types = module.types();
        long[] parameters = types.parameters(function.type());
        long slot = module.dataLayout().pointerSize(0);
        long bytes = 0;
        for (int i = 0; i < parameters.length; i++) {
            Attribute attribute = attributes.get(i + 1L);
            if (attribute != null && attribute.kind() == ParameterAttributes.Kind.STRUCT_RET) {
                continue;
            }
            if (types.isVariadic(function.type())) {
                return OptionalLong.empty();
            }
            boolean isCopy = attribute != null && attribute.kind().isCopy() && attribute.type() != Attribute.NO_TYPE;
            bytes += Types.alignUp(
                    types.allocationSize(attribute != null && isCopy ? attribute.type() : parameters[i]), slot);
        }
        return OptionalLong.of(bytes);
    }
}
