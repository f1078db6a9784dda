package dev.tenon.platform.elf.read;

import static dev.tenon.jitlink.aarch64.Field.Range.ANY;
import static dev.tenon.jitlink.aarch64.Field.Range.SIGNED;
import static dev.tenon.jitlink.aarch64.Field.Range.UNSIGNED;

import dev.tenon.jitlink.aarch64.AArch64;
import dev.tenon.jitlink.aarch64.Field;
import dev.tenon.jitlink.machine.Machine;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The relocation types of AArch64 that objects have, without their {@code R_AARCH64_}: what goes into which field. */
public enum ArmType {
    NONE(0, Operand.NOTHING, Field.data(0, false)),
    ABS64(257, Operand.SYMBOL, Field.data(8, false)),
    ABS32(258, Operand.SYMBOL, Field.data(4, false)),
    ABS16(259, Operand.SYMBOL, Field.data(2, false)),
    PREL64(260, Operand.SYMBOL, Field.data(8, true)),
    PREL32(261, Operand.SYMBOL, Field.data(4, true)),
    PREL16(262, Operand.SYMBOL, Field.data(2, true)),
    MOVW_UABS_G0(263, Operand.SYMBOL, Field.moveWide(0, false, UNSIGNED)),
    MOVW_UABS_G0_NC(264, Operand.SYMBOL, Field.moveWide(0, false, ANY)),
    MOVW_UABS_G1(265, Operand.SYMBOL, Field.moveWide(1, false, UNSIGNED)),
    MOVW_UABS_G1_NC(266, Operand.SYMBOL, Field.moveWide(1, false, ANY)),
    MOVW_UABS_G2(267, Operand.SYMBOL, Field.moveWide(2, false, UNSIGNED)),
    MOVW_UABS_G2_NC(268, Operand.SYMBOL, Field.moveWide(2, false, ANY)),
    MOVW_UABS_G3(269, Operand.SYMBOL, Field.moveWide(3, false, UNSIGNED)),
    MOVW_SABS_G0(270, Operand.SYMBOL, Field.moveWide(0, false, SIGNED)),
    MOVW_SABS_G1(271, Operand.SYMBOL, Field.moveWide(1, false, SIGNED)),
    MOVW_SABS_G2(272, Operand.SYMBOL, Field.moveWide(2, false, SIGNED)),
    LD_PREL_LO19(273, Operand.SYMBOL, Field.LITERAL),
    ADR_PREL_LO21(274, Operand.SYMBOL, Field.ADDRESS),
    ADR_PREL_PG_HI21(275, Operand.SYMBOL, Field.PAGE),
    ADR_PREL_PG_HI21_NC(276, Operand.SYMBOL, Field.PAGE),
    ADD_ABS_LO12_NC(277, Operand.SYMBOL, Field.low12(0, ANY)),
    LDST8_ABS_LO12_NC(278, Operand.SYMBOL, Field.low12(0, ANY)),
    TSTBR14(279, Operand.SYMBOL, Field.TEST_BRANCH),
    CONDBR19(280, Operand.SYMBOL, Field.CONDITIONAL_BRANCH),
    JUMP26(282, Operand.SYMBOL, Field.CALL),
    CALL26(283, Operand.SYMBOL, Field.CALL),
    LDST16_ABS_LO12_NC(284, Operand.SYMBOL, Field.low12(1, ANY)),
    LDST32_ABS_LO12_NC(285, Operand.SYMBOL, Field.low12(2, ANY)),
    LDST64_ABS_LO12_NC(286, Operand.SYMBOL, Field.low12(3, ANY)),
    MOVW_PREL_G0(287, Operand.SYMBOL, Field.moveWide(0, true, SIGNED)),
    MOVW_PREL_G0_NC(288, Operand.SYMBOL, Field.moveWide(0, true, ANY)),
    MOVW_PREL_G1(289, Operand.SYMBOL, Field.moveWide(1, true, SIGNED)),
    MOVW_PREL_G1_NC(290, Operand.SYMBOL, Field.moveWide(1, true, ANY)),
    MOVW_PREL_G2(291, Operand.SYMBOL, Field.moveWide(2, true, SIGNED)),
    MOVW_PREL_G2_NC(292, Operand.SYMBOL, Field.moveWide(2, true, ANY)),
    MOVW_PREL_G3(293, Operand.SYMBOL, Field.moveWide(3, true, SIGNED)),
    LDST128_ABS_LO12_NC(299, Operand.SYMBOL, Field.low12(4, ANY)),
    GOT_LD_PREL19(309, Operand.GOT_ENTRY, Field.LITERAL),
    ADR_GOT_PAGE(311, Operand.GOT_ENTRY, Field.PAGE),
    LD64_GOT_LO12_NC(312, Operand.GOT_ENTRY, Field.low12(3, ANY)),
    LD64_GOTPAGE_LO15(313, Operand.GOT_ENTRY_IN_TABLE, Field.LOW_15),
    PLT32(314, Operand.SYMBOL_OR_STUB, Field.data(4, true)),
    GOTPCREL32(315, Operand.GOT_ENTRY_THEN_ADDEND, Field.data(4, true)),
    TLSGD_ADR_PREL21(512, Operand.TLS_PAIR, Field.ADDRESS),
    TLSGD_ADR_PAGE21(513, Operand.TLS_PAIR, Field.PAGE),
    TLSGD_ADD_LO12_NC(514, Operand.TLS_PAIR, Field.low12(0, ANY)),
    TLSLD_ADR_PREL21(517, Operand.TLS_BLOCK_PAIR, Field.ADDRESS),
    TLSLD_ADR_PAGE21(518, Operand.TLS_BLOCK_PAIR, Field.PAGE),
    TLSLD_ADD_LO12_NC(519, Operand.TLS_BLOCK_PAIR, Field.low12(0, ANY)),
    TLSLD_MOVW_DTPREL_G2(523, Operand.TLS_BLOCK_OFFSET, Field.moveWide(2, false, SIGNED)),
    TLSLD_MOVW_DTPREL_G1(524, Operand.TLS_BLOCK_OFFSET, Field.moveWide(1, false, SIGNED)),
    TLSLD_MOVW_DTPREL_G1_NC(525, Operand.TLS_BLOCK_OFFSET, Field.moveWide(1, false, ANY)),
    TLSLD_MOVW_DTPREL_G0(526, Operand.TLS_BLOCK_OFFSET, Field.moveWide(0, false, SIGNED)),
    TLSLD_MOVW_DTPREL_G0_NC(527, Operand.TLS_BLOCK_OFFSET, Field.moveWide(0, false, ANY)),
    TLSLD_ADD_DTPREL_HI12(528, Operand.TLS_BLOCK_OFFSET, Field.HIGH_12),
    TLSLD_ADD_DTPREL_LO12(529, Operand.TLS_BLOCK_OFFSET, Field.low12(0, UNSIGNED)),
    TLSLD_ADD_DTPREL_LO12_NC(530, Operand.TLS_BLOCK_OFFSET, Field.low12(0, ANY)),
    TLSLD_LDST8_DTPREL_LO12(531, Operand.TLS_BLOCK_OFFSET, Field.low12(0, UNSIGNED)),
    TLSLD_LDST8_DTPREL_LO12_NC(532, Operand.TLS_BLOCK_OFFSET, Field.low12(0, ANY)),
    TLSLD_LDST16_DTPREL_LO12(533, Operand.TLS_BLOCK_OFFSET, Field.low12(1, UNSIGNED)),
    TLSLD_LDST16_DTPREL_LO12_NC(534, Operand.TLS_BLOCK_OFFSET, Field.low12(1, ANY)),
    TLSLD_LDST32_DTPREL_LO12(535, Operand.TLS_BLOCK_OFFSET, Field.low12(2, UNSIGNED)),
    TLSLD_LDST32_DTPREL_LO12_NC(536, Operand.TLS_BLOCK_OFFSET, Field.low12(2, ANY)),
    TLSLD_LDST64_DTPREL_LO12(537, Operand.TLS_BLOCK_OFFSET, Field.low12(3, UNSIGNED)),
    TLSLD_LDST64_DTPREL_LO12_NC(538, Operand.TLS_BLOCK_OFFSET, Field.low12(3, ANY)),
    TLSIE_ADR_GOTTPREL_PAGE21(541, Operand.TLS_GOT_ENTRY, Field.PAGE),
    TLSIE_LD64_GOTTPREL_LO12_NC(542, Operand.TLS_GOT_ENTRY, Field.low12(3, ANY)),
    TLSIE_LD_GOTTPREL_PREL19(543, Operand.TLS_GOT_ENTRY, Field.LITERAL),
    TLSLE_MOVW_TPREL_G2(544, Operand.TLS_OFFSET, Field.moveWide(2, false, SIGNED)),
    TLSLE_MOVW_TPREL_G1(545, Operand.TLS_OFFSET, Field.moveWide(1, false, SIGNED)),
    TLSLE_MOVW_TPREL_G1_NC(546, Operand.TLS_OFFSET, Field.moveWide(1, false, ANY)),
    TLSLE_MOVW_TPREL_G0(547, Operand.TLS_OFFSET, Field.moveWide(0, false, SIGNED)),
    TLSLE_MOVW_TPREL_G0_NC(548, Operand.TLS_OFFSET, Field.moveWide(0, false, ANY)),
    TLSLE_ADD_TPREL_HI12(549, Operand.TLS_OFFSET, Field.HIGH_12),
    TLSLE_ADD_TPREL_LO12(550, Operand.TLS_OFFSET, Field.low12(0, UNSIGNED)),
    TLSLE_ADD_TPREL_LO12_NC(551, Operand.TLS_OFFSET, Field.low12(0, ANY)),
    TLSLE_LDST8_TPREL_LO12(552, Operand.TLS_OFFSET, Field.low12(0, UNSIGNED)),
    TLSLE_LDST8_TPREL_LO12_NC(553, Operand.TLS_OFFSET, Field.low12(0, ANY)),
    TLSLE_LDST16_TPREL_LO12(554, Operand.TLS_OFFSET, Field.low12(1, UNSIGNED)),
    TLSLE_LDST16_TPREL_LO12_NC(555, Operand.TLS_OFFSET, Field.low12(1, ANY)),
    TLSLE_LDST32_TPREL_LO12(556, Operand.TLS_OFFSET, Field.low12(2, UNSIGNED)),
    TLSLE_LDST32_TPREL_LO12_NC(557, Operand.TLS_OFFSET, Field.low12(2, ANY)),
    TLSLE_LDST64_TPREL_LO12(558, Operand.TLS_OFFSET, Field.low12(3, UNSIGNED)),
    TLSLE_LDST64_TPREL_LO12_NC(559, Operand.TLS_OFFSET, Field.low12(3, ANY)),
    TLSDESC_LD_PREL19(560, Operand.TLS_DESCRIPTOR, Field.LITERAL),
    TLSDESC_ADR_PREL21(561, Operand.TLS_DESCRIPTOR, Field.ADDRESS),
    TLSDESC_ADR_PAGE21(562, Operand.TLS_DESCRIPTOR, Field.PAGE),
    TLSDESC_LD64_LO12(563, Operand.TLS_DESCRIPTOR, Field.low12(3, ANY)),
    TLSDESC_ADD_LO12(564, Operand.TLS_DESCRIPTOR, Field.low12(0, ANY)),
    TLSDESC_CALL(569, Operand.NOTHING, Field.data(0, false)),
    TLSLE_LDST128_TPREL_LO12(570, Operand.TLS_OFFSET, Field.low12(4, UNSIGNED)),
    TLSLE_LDST128_TPREL_LO12_NC(571, Operand.TLS_OFFSET, Field.low12(4, ANY)),
    TLSLD_LDST128_DTPREL_LO12(572, Operand.TLS_BLOCK_OFFSET, Field.low12(4, UNSIGNED)),
    TLSLD_LDST128_DTPREL_LO12_NC(573, Operand.TLS_BLOCK_OFFSET, Field.low12(4, ANY));

    private static final String PREFIX = "R_AARCH64_";
    private static final @Nullable ArmType[] BY_NUMBER = new ArmType[TLSLD_LDST128_DTPREL_LO12_NC.number + 1];

    static {
        for (ArmType type : values()) {
            BY_NUMBER[type.number] = type;
        }
    }

    public final Operand operand;

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    public final Field field;

    private final int number;

    /** What a field refers to. S is the symbol's address, and A the addend. */
    public enum Operand {
        NOTHING,
        /** S + A. */
        SYMBOL,
        SYMBOL_OR_STUB,
        /** A GOT entry that holds S + A. */
        GOT_ENTRY,
        /** A GOT entry that holds S, plus A. */
        GOT_ENTRY_THEN_ADDEND,
        /** The distance of a GOT entry from the page of {@code _GLOBAL_OFFSET_TABLE_}. */
        GOT_ENTRY_IN_TABLE,
        /** The argument of {@code __tls_get_addr}. From here on all are thread-local. */
        TLS_PAIR,
        TLS_BLOCK_PAIR,
        TLS_BLOCK_OFFSET,
        TLS_DESCRIPTOR,
        /** A GOT entry that holds the offset from the thread pointer. */
        TLS_GOT_ENTRY,
        TLS_OFFSET
    }

    ArmType(int number, Operand operand, Field field) {
        this.number = number;
        this.operand = operand;
        this.field = field;
    }

    public static @Nullable ArmType of(int number) {
        return number >= 0 && number < BY_NUMBER.length ? BY_NUMBER[number] : null;
    }

    public boolean isThreadLocal() {
        return operand.compareTo(Operand.TLS_PAIR) >= 0;
    }

    /** All of them, by their numbers. */
    static final class Table implements ElfMachine {
        static final ElfMachine ALL = new Table();

        @Override
        public Machine machine() {
            return AArch64.MACHINE;
        }

        @Override
        public int width(int number) {
            ArmType type = of(number);
            return type == null ? UNSUPPORTED : type.field.width();
        }

        @Override
        public String name(int number) {
            ArmType type = of(number);
            return type == null ? "type " + Integer.toUnsignedString(number) : PREFIX + type.name();
        }

        @Override
        public int named(String name) {
            for (ArmType type : values()) {
                if (name.equals(PREFIX + type.name())) {
                    return type.number;
                }
            }
            return UNSUPPORTED;
        }

        @Override
        public boolean mayBranch(int number) {
            ArmType type = of(number);
            return type != null && type.field.isBranch();
        }

        @Override
        public int divertedCall() {
            return CALL26.number;
        }

        @Override
        public boolean isThreadLocal(int number) {
            ArmType type = of(number);
            return type != null && type.isThreadLocal();
        }

        @Override
        public boolean isOffsetInBlock(int number) {
            ArmType type = of(number);
            return type != null && type.operand == Operand.TLS_BLOCK_OFFSET;
        }

        @Override
        public boolean wantsFixedOffset(int number) {
            ArmType type = of(number);
            return type != null && (type.operand == Operand.TLS_GOT_ENTRY || type.operand == Operand.TLS_OFFSET);
        }

        @Override
        public Use useOf(int number) {
            ArmType type = Objects.requireNonNull(of(number));
            return switch (type.operand) {
                case GOT_ENTRY, GOT_ENTRY_THEN_ADDEND, GOT_ENTRY_IN_TABLE -> Use.GOT_ENTRY;
                case SYMBOL_OR_STUB -> Use.CALL;
                default -> type == ABS64 ? Use.WORD : type == CALL26 || type == JUMP26 ? Use.CALL : Use.FIXED;
            };
        }

        @Override
        public boolean needsLowAddress(int number) {
            return number == ABS32.number;
        }
    }
}
