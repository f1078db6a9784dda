package dev.tenon.lto;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Counts the bytes of a function's arguments, which Microsoft's calling conventions append to its name. */
final class ArgumentBytes {
    private static final int ATTR_KIND_BY_VAL = 3;
    private static final int ATTR_KIND_STRUCT_RET = 29;
    private static final int ATTR_KIND_IN_ALLOCA = 38;
    private static final int ATTR_KIND_PREALLOCATED = 65;

    /** A parameter, counted from 1, that points at the result or stands for a copy of a value of this type. */
    private record Indirection(long parameter, boolean isResult, long type) {}

    private final IrModule module;
    private final Map<Long, Indirection> byGroup = new HashMap<>();
    private final List<long[]> groupLists = new ArrayList<>();

    ArgumentBytes(IrModule module) {
        this.module = module;
        BlockReader groups = module.open(Block.PARAMATTR_GROUP);
        while (groups != null && groups.nextRecord()) {
            module.budget().spend(Budget.OBJECT);
            readGroup(groups);
        }
        BlockReader lists = module.open(Block.PARAMATTR);
        while (lists != null && lists.nextRecord()) {
            module.budget().spend(Budget.OBJECT + (long) Budget.NUMBER * lists.size());
            groupLists.add(lists.operands());
        }
    }

    /** A group is its ID, a parameter, and attributes: each a form, a key, and for some forms a value. */
    private void readGroup(BlockReader group) {
        int i = 2;
        while (i < group.size()) {
            long form = group.operand(i);
            boolean hasValue = form == 1 || form == 6;
            if (!hasValue && form != 0 && form != 5) {
                return; // Ranges and strings are sorted after the flags and the types.
            }
            long key = group.operand(i + 1);
            boolean isCopy = key == ATTR_KIND_BY_VAL || key == ATTR_KIND_IN_ALLOCA || key == ATTR_KIND_PREALLOCATED;
            if (key == ATTR_KIND_STRUCT_RET || (isCopy && hasValue)) {
                long type = isCopy ? group.operand(i + 2) : 0;
                byGroup.put(group.operand(0), new Indirection(group.operand(1), !isCopy, type));
            }
            i += hasValue ? 3 : 2;
        }
    }

    /** The count, or nothing for a variadic function that has arguments: there the caller pops them. */
    OptionalLong of(GlobalValue function) {
        Map<Long, Indirection> indirections = indirectionsOf(function);
        Types types = module.types();
        long[] parameters = types.parameters(function.type());
        long slot = module.dataLayout().pointerSize(0);
        long bytes = 0;
        for (int i = 0; i < parameters.length; i++) {
            Indirection indirection = indirections.get(i + 1L);
            if (indirection != null && indirection.isResult) {
                continue;
            }
            if (types.isVariadic(function.type())) {
                return OptionalLong.empty();
            }
            bytes += Types.alignUp(types.allocationSize(indirection == null ? parameters[i] : indirection.type), slot);
        }
        return OptionalLong.of(bytes);
    }

    private Map<Long, Indirection> indirectionsOf(GlobalValue function) {
        Map<Long, Indirection> byParameter = new HashMap<>();
        if (function.attributes() != 0) {
            long[] groups = module.at(groupLists, function.attributes() - 1, "attribute list");
            module.budget().spend(groups.length);
            for (long group : groups) {
                Indirection indirection = byGroup.get(group);
                if (indirection != null) {
                    byParameter.put(indirection.parameter, indirection);
                }
            }
        }
        return byParameter;
    }
}
