package dev.tenon.lto;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A module's constants, for what aliases and {@code llvm.used} point at. Their IDs follow those of the globals. */
final class Constants {
    private static final int SETTYPE = 1;
    private static final int AGGREGATE = 7;
    private static final int CE_BINOP = 10;
    private static final int CE_CAST = 11;
    private static final int CE_GEP_OLD = 12;
    private static final int CE_INBOUNDS_GEP = 20;
    private static final int CE_GEP_WITH_INRANGE_INDEX_OLD = 24;
    private static final int CE_GEP_WITH_INRANGE = 31;
    private static final int CE_GEP = 32;
    private static final int BINOP_ADD = 0;
    private static final int BINOP_SUB = 1;

    private final IrModule module;
    private final @Nullable BlockReader records;
    private final Positions positions = new Positions();

    Constants(IrModule module) {
        this.module = module;
        this.records = module.open(Block.CONSTANTS);
        while (records != null && records.nextRecord()) {
            if (records.code() != SETTYPE) {
                module.budget().spend(Budget.NUMBER);
                positions.add(records.recordStart());
            }
        }
    }

    /** The globals that an array points at. */
    List<GlobalValue> basesOfElements(long id) {
        List<GlobalValue> bases = new ArrayList<>();
        BlockReader array = record(id);
        if (array.code() == AGGREGATE) {
            for (long element : array.operands()) {
                GlobalValue base = baseOf(element);
                if (base != null) {
                    bases.add(base);
                }
            }
        }
        return bases;
    }

    /** The global whose address this value is, give or take casts and offsets, or null if there is none. */
    @Nullable
    GlobalValue baseOf(long id) {
        List<GlobalValue> globals = module.globals();
        long value = id;
        while (value >= globals.size()) {
            value = addressOperand(value);
        }
        return value < 0 ? null : globals.get((int) value);
    }

    private long addressOperand(long id) {
        BlockReader record = record(id);
        return switch (record.code()) {
            case CE_CAST -> record.operand(2);
            // An odd count means that the type pointed to comes before the pairs of type and value.
            case CE_GEP_OLD, CE_INBOUNDS_GEP -> record.operand(1 + record.size() % 2);
            case CE_GEP, CE_GEP_WITH_INRANGE_INDEX_OLD -> record.operand(3);
            case CE_GEP_WITH_INRANGE -> record.operand(6);
            case CE_BINOP -> addressTerm(record.operand(0), record.operand(1), record.operand(2));
            default -> GlobalValue.NO_VALUE;
        };
    }

    private long addressTerm(long opcode, long left, long right) {
        if (opcode != BINOP_ADD && opcode != BINOP_SUB) {
            return GlobalValue.NO_VALUE;
        }
        // Arithmetic is on integers, so an address in it is a cast, or more arithmetic.
        int leftCode = record(left).code();
        return opcode == BINOP_SUB || leftCode == CE_CAST || leftCode == CE_BINOP ? left : right;
    }

    private BlockReader record(long id) {
        long index = id - module.globals().size();
        if (records == null || !positions.has(index)) {
            throw module.error("the module refers to value " + Long.toUnsignedString(id) + ", which is no constant");
        }
        records.recordAt(positions.get(index));
        module.budget().spend(1L + records.size());
        return records;
    }
}
