package dev.tenon.lto;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A module's type table, for the sizes of common symbols and the signatures of functions. */
final class Types {
    private static final int NUMENTRY = 1;
    private static final int VOID = 2;
    private static final int FLOAT = 3;
    private static final int DOUBLE = 4;
    private static final int INTEGER = 7;
    private static final int POINTER = 8;
    private static final int HALF = 10;
    private static final int ARRAY = 11;
    private static final int VECTOR = 12;
    private static final int X86_FP80 = 13;
    private static final int FP128 = 14;
    private static final int PPC_FP128 = 15;
    private static final int X86_MMX = 17;
    private static final int STRUCT_ANON = 18;
    private static final int STRUCT_NAME = 19;
    private static final int STRUCT_NAMED = 20;
    private static final int FUNCTION = 21;
    private static final int BFLOAT = 23;
    private static final int OPAQUE_POINTER = 25;

    private static final int MAX_DEPTH = 256;
    // Low enough that sums and roundings of sizes cannot overflow.
    private static final long MAX_BITS = 1L << 60;

    private static final class Type {
        final int code;
        final long[] operands;

        Type(int code, long[] operands) {
            this.code = code;
            this.operands = operands;
        }

        long operand(int index) {
            return index < operands.length ? operands[index] : 0;
        }
    }

    private record Extent(long bits, long alignment) {
        long allocationSize() {
            return alignUp(Math.ceilDiv(bits, 8), alignment);
        }
    }

    private final IrModule module;
    private final List<Type> table = new ArrayList<>();
    private final Map<Long, Extent> extents = new HashMap<>();

    Types(IrModule module) {
        this.module = module;
        BlockReader records = module.open(Block.TYPE);
        while (records != null && records.nextRecord()) {
            if (records.code() != NUMENTRY && records.code() != STRUCT_NAME) {
                module.budget().spend(Budget.OBJECT + (long) Budget.NUMBER * records.size());
                table.add(new Type(records.code(), records.operands()));
            }
        }
    }

    static long alignUp(long size, long alignment) {
        return Math.ceilDiv(size, alignment) * alignment;
    }

    long arrayLength(long id) {
        return expect(id, ARRAY, "an array").operand(0);
    }

    boolean isFunction(long id) {
        return module.at(table, id, "type").code == FUNCTION;
    }

    boolean isVariadic(long id) {
        return expect(id, FUNCTION, "a function").operand(0) != 0;
    }

    long[] parameters(long id) {
        long[] operands = expect(id, FUNCTION, "a function").operands;
        module.budget().spend(operands.length);
        return Arrays.copyOfRange(operands, Math.min(2, operands.length), operands.length);
    }

    long result(long id) {
        return expect(id, FUNCTION, "a function").operand(1);
    }

    /** A scalar type as the IR spells it, and any other by its kind. */
    String spell(long id) {
        Type type = module.at(table, id, "type");
        return switch (type.code) {
            case VOID -> "void";
            case INTEGER -> "i" + type.operand(0);
            case HALF -> "half";
            case BFLOAT -> "bfloat";
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case X86_FP80 -> "x86_fp80";
            case FP128 -> "fp128";
            case POINTER, OPAQUE_POINTER -> "ptr";
            case VECTOR -> "vector";
            case ARRAY -> "array";
            case STRUCT_ANON, STRUCT_NAMED -> "struct";
            default -> "other";
        };
    }

    private Type expect(long id, int code, String what) {
        Type type = module.at(table, id, "type");
        if (type.code != code) {
            throw module.error("type " + id + " should be " + what + ", and has the code " + type.code);
        }
        return type;
    }

    /** The distance in bytes between two values of this type in an array. */
    long allocationSize(long id) {
        return extent(id, 0).allocationSize();
    }

    private Extent extent(long id, int depth) {
        Extent extent = extents.get(id);
        if (extent == null) {
            if (depth > MAX_DEPTH) {
                throw module.error("type " + id + " contains itself, or is nested over " + MAX_DEPTH + " deep");
            }
            extent = measure(module.at(table, id, "type"), depth + 1);
            extents.put(id, extent);
        }
        return extent;
    }

    private Extent measure(Type type, int depth) {
        DataLayout layout = module.dataLayout();
        return switch (type.code) {
            case INTEGER -> new Extent(product(type.operand(0), 1), layout.integerAlignment(type.operand(0)));
            case HALF, BFLOAT -> floating(16);
            case FLOAT -> floating(32);
            case DOUBLE -> floating(64);
            case X86_FP80 -> floating(80);
            case FP128, PPC_FP128 -> floating(128);
            case POINTER -> pointer(type.operand(1));
            case OPAQUE_POINTER -> pointer(type.operand(0));
            case X86_MMX -> vector(64);
            case VECTOR -> vector(product(type.operand(0), extent(type.operand(1), depth).bits));
            case ARRAY -> {
                Extent element = extent(type.operand(1), depth);
                yield new Extent(product(type.operand(0), product(element.allocationSize(), 8)), element.alignment);
            }
            case STRUCT_ANON, STRUCT_NAMED -> structure(type, depth);
            default -> throw module.error("a type with the code " + type.code + " has no size");
        };
    }

    private Extent floating(long bits) {
        return new Extent(bits, module.dataLayout().floatAlignment(bits));
    }

    private Extent vector(long bits) {
        return new Extent(bits, module.dataLayout().vectorAlignment(bits));
    }

    private Extent pointer(long addressSpace) {
        DataLayout layout = module.dataLayout();
        return new Extent(8 * layout.pointerSize(addressSpace), layout.pointerAlignment(addressSpace));
    }

    private Extent structure(Type type, int depth) {
        boolean packed = type.operand(0) != 0;
        long bits = 0;
        long alignment = 1;
        for (int i = 1; i < type.operands.length; i++) {
            Extent member = extent(type.operands[i], depth);
            long memberAlignment = packed ? 1 : member.alignment;
            bits = product(alignUp(bits / 8, memberAlignment) + member.allocationSize(), 8);
            alignment = Math.max(alignment, memberAlignment);
        }
        return new Extent(
                product(alignUp(bits / 8, alignment), 8),
                packed ? 1 : Math.max(alignment, module.dataLayout().aggregateAlignment()));
    }

    private long product(long count, long bits) {
        if (count < 0 || (bits != 0 && count > MAX_BITS / bits)) {
            throw module.error("a type is too large: " + Long.toUnsignedString(count) + " times " + bits + " bits");
        }
        return count * bits;
    }
}
