package dev.tenon.lto;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The attributes of a module's parameters and results that bear on how they are passed. */
final class ParameterAttributes {
    /** The parameter's number for a result. Parameters count from 1. */
    static final long RESULT = 0;

    /** With the spelling of the IR. */
    enum Kind {
        BY_VAL("byval"),
        IN_REG("inreg"),
        NEST("nest"),
        SIGN_EXTEND("signext"),
        STRUCT_RET("sret"),
        ZERO_EXTEND("zeroext"),
        IN_ALLOCA("inalloca"),
        SWIFT_SELF("swiftself"),
        SWIFT_ERROR("swifterror"),
        PREALLOCATED("preallocated"),
        SWIFT_ASYNC("swiftasync");

        final String keyword;

        Kind(String keyword) {
            this.keyword = keyword;
        }

        static @Nullable Kind of(long key) {
            return switch (Math.clamp(key, 0, Integer.MAX_VALUE)) {
                case 3 -> BY_VAL;
                case 5 -> IN_REG;
                case 8 -> NEST;
                case 24 -> SIGN_EXTEND;
                case 29 -> STRUCT_RET;
                case 34 -> ZERO_EXTEND;
                case 38 -> IN_ALLOCA;
                case 46 -> SWIFT_SELF;
                case 47 -> SWIFT_ERROR;
                case 65 -> PREALLOCATED;
                case 75 -> SWIFT_ASYNC;
                default -> null;
            };
        }

        /** Whether the parameter stands for a copy of a value. */
        boolean isCopy() {
            return this == BY_VAL || this == IN_ALLOCA || this == PREALLOCATED;
        }
    }

    /** The type is that of the value that a pointer stands for, or {@link #NO_TYPE}. */
    record Attribute(long parameter, Kind kind, long type) {
        static final long NO_TYPE = -1;
    }

    private final IrModule module;
    private final Map<Long, Attribute> byGroup = new HashMap<>();
    private final List<long[]> groupLists = new ArrayList<>();

    ParameterAttributes(IrModule module) {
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
            Kind kind = Kind.of(group.operand(i + 1));
            Attribute earlier = byGroup.get(group.operand(0));
            // Only inreg comes together with another of these, which says more.
            if (kind != null && (earlier == null || kind != Kind.IN_REG)) {
                long type = hasValue ? group.operand(i + 2) : Attribute.NO_TYPE;
                byGroup.put(group.operand(0), new Attribute(group.operand(1), kind, type));
            }
            i += hasValue ? 3 : 2;
        }
    }

    /** By the parameter's number. */
    Map<Long, Attribute> of(GlobalValue function) {
        Map<Long, Attribute> byParameter = new HashMap<>();
        if (function.attributes() != 0) {
            long[] groups = module.at(groupLists, function.attributes() - 1, "attribute list");
            module.budget().spend(groups.length);
            for (long group : groups) {
                Attribute attribute = byGroup.get(group);
                if (attribute != null) {
                    byParameter.put(attribute.parameter, attribute);
                }
            }
        }
        return byParameter;
    }
}
