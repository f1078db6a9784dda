package dev.tenon.lto;

import dev.tenon.lto.BitcodeSymbol.Visibility;

/**
 * The record of a function, a variable, an alias or an ifunc.
 *
 * @param value the ID of a variable's initializer or of an alias's target, or {@link #NO_VALUE}
 * @param section counts the module's section names from 1, with 0 for none; {@code comdat} and {@code attributes} count
 *     likewise
 * @param alignment one more than the alignment's logarithm, or 0 for none
 */
record GlobalValue(
        Kind kind,
        long nameOffset,
        long nameSize,
        long type,
        boolean declaration,
        boolean mutable,
        long value,
        Linkage linkage,
        Visibility visibility,
        boolean threadLocal,
        long unnamedAddr,
        long dllStorage,
        long section,
        long comdat,
        long alignment,
        long callingConvention,
        long attributes) {
    static final long NO_VALUE = -1;

    /** In the order in which a symbol table lists them. */
    enum Kind {
        FUNCTION,
        VARIABLE,
        ALIAS,
        IFUNC
    }

    static GlobalValue function(BlockReader record) {
        return new GlobalValue(
                Kind.FUNCTION,
                record.operand(0),
                record.operand(1),
                /* type= */ record.operand(2),
                /* declaration= */ record.operand(4) != 0,
                /* mutable= */ false,
                NO_VALUE,
                Linkage.decode(record.operand(5)),
                visibility(record.operand(9)),
                /* threadLocal= */ false,
                /* unnamedAddr= */ record.optionalOperand(11),
                /* dllStorage= */ record.optionalOperand(13),
                /* section= */ record.operand(8),
                /* comdat= */ record.optionalOperand(14),
                /* alignment= */ record.operand(7),
                /* callingConvention= */ record.operand(3),
                /* attributes= */ record.operand(6));
    }

    static GlobalValue variable(BlockReader record) {
        return new GlobalValue(
                Kind.VARIABLE,
                record.operand(0),
                record.operand(1),
                /* type= */ record.operand(2),
                /* declaration= */ record.operand(4) == 0,
                /* mutable= */ (record.operand(3) & 1) == 0,
                /* value= */ record.operand(4) - 1,
                Linkage.decode(record.operand(5)),
                visibility(record.optionalOperand(8)),
                /* threadLocal= */ record.optionalOperand(9) != 0,
                /* unnamedAddr= */ record.optionalOperand(10),
                /* dllStorage= */ record.optionalOperand(12),
                /* section= */ record.operand(7),
                /* comdat= */ record.optionalOperand(13),
                /* alignment= */ record.operand(6),
                /* callingConvention= */ 0,
                /* attributes= */ 0);
    }

    /** The records of aliases and ifuncs are alike up to the visibility. */
    static GlobalValue indirect(Kind kind, BlockReader record) {
        boolean alias = kind == Kind.ALIAS;
        return new GlobalValue(
                kind,
                record.operand(0),
                record.operand(1),
                /* type= */ record.operand(2),
                /* declaration= */ false,
                /* mutable= */ false,
                /* value= */ record.operand(4),
                Linkage.decode(record.operand(5)),
                visibility(record.optionalOperand(6)),
                /* threadLocal= */ alias && record.optionalOperand(8) != 0,
                /* unnamedAddr= */ alias ? record.optionalOperand(9) : 0,
                /* dllStorage= */ alias ? record.optionalOperand(7) : 0,
                /* section= */ 0,
                /* comdat= */ 0,
                /* alignment= */ 0,
                /* callingConvention= */ 0,
                /* attributes= */ 0);
    }

    private static Visibility visibility(long code) {
        return code == 1 ? Visibility.HIDDEN : code == 2 ? Visibility.PROTECTED : Visibility.DEFAULT;
    }

    boolean isUndefined() {
        return declaration || linkage == Linkage.AVAILABLE_EXTERNALLY;
    }

    boolean hasGlobalUnnamedAddr() {
        return unnamedAddr == 1;
    }

    boolean mayOmit() {
        boolean localUnnamedAddr = unnamedAddr == 2;
        return linkage == Linkage.LINKONCE_ODR && (hasGlobalUnnamedAddr() || (localUnnamedAddr && !mutable));
    }

    boolean isDllImport() {
        return dllStorage == 1;
    }

    boolean isDllExport() {
        return dllStorage == 2;
    }
}
