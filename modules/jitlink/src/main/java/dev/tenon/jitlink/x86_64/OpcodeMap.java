package dev.tenon.jitlink.x86_64;

import static dev.tenon.jitlink.x86_64.Operands.IMM16;
import static dev.tenon.jitlink.x86_64.Operands.IMM16_IMM8;
import static dev.tenon.jitlink.x86_64.Operands.IMM8;
import static dev.tenon.jitlink.x86_64.Operands.IMM_FULL;
import static dev.tenon.jitlink.x86_64.Operands.IMM_WIDE;
import static dev.tenon.jitlink.x86_64.Operands.MEMORY_OFFSET;
import static dev.tenon.jitlink.x86_64.Operands.MODRM;
import static dev.tenon.jitlink.x86_64.Operands.MODRM_IMM32;
import static dev.tenon.jitlink.x86_64.Operands.MODRM_IMM8;
import static dev.tenon.jitlink.x86_64.Operands.MODRM_IMM_FULL;
import static dev.tenon.jitlink.x86_64.Operands.MODRM_REGISTERS;
import static dev.tenon.jitlink.x86_64.Operands.NONE;
import static dev.tenon.jitlink.x86_64.Operands.REL32;
import static dev.tenon.jitlink.x86_64.Operands.REL8;

import org.jspecify.annotations.Nullable;

/** The opcodes of 64-bit mode and what follows each. VEX and EVEX share the vector maps. 3DNow! is absent. */
enum OpcodeMap {
    PRIMARY,
    LEGACY_0F,
    LEGACY_0F38,
    LEGACY_0F3A,
    VECTOR_0F,
    VECTOR_0F38,
    VECTOR_0F3A,
    /** The general instructions, as APX encodes them. */
    EVEX_4,
    EVEX_5,
    EVEX_6,
    XOP_8,
    XOP_9,
    XOP_A;

    private static final @Nullable Operands[] OPERANDS = new Operands[values().length * 256];

    static {
        PRIMARY.define(NONE, "50-5F 6C-6F 90-99 9B-9F A4-A7 AA-AF C3 C9 CB CC CF D7 EC-EF F1 F4 F5 F8-FD");
        PRIMARY.define(MODRM, "00-03 08-0B 10-13 18-1B 20-23 28-2B 30-33 38-3B 63 84-8F D0-D3 D8-DF F6 F7 FE FF");
        PRIMARY.define(MODRM_IMM8, "6B 80 83 C0 C1 C6");
        PRIMARY.define(MODRM_IMM_FULL, "69 81 C7");
        PRIMARY.define(IMM8, "04 0C 14 1C 24 2C 34 3C 6A A8 B0-B7 CD E4-E7");
        PRIMARY.define(IMM16, "C2 CA");
        PRIMARY.define(IMM16_IMM8, "C8");
        PRIMARY.define(IMM_FULL, "05 0D 15 1D 25 2D 35 3D 68 A9");
        PRIMARY.define(IMM_WIDE, "B8-BF");
        PRIMARY.define(MEMORY_OFFSET, "A0-A3");
        PRIMARY.define(REL8, "70-7F E0-E3 EB");
        PRIMARY.define(REL32, "E8 E9");

        LEGACY_0F.define(NONE, "05-09 0B 30-35 37 77 A0-A2 A8-AA C8-CF");
        LEGACY_0F.define(MODRM, "00-03 0D 10-1F 28-2F 40-6F 74-76 78 79 7C-7F 90-9F A3 A5 AB AD-B9 BB-C1 C3 C7 D0-FF");
        LEGACY_0F.define(MODRM_IMM8, "70-73 A4 AC BA C2 C4-C6");
        LEGACY_0F.define(MODRM_REGISTERS, "20-23");
        LEGACY_0F.define(REL32, "80-8F");
        LEGACY_0F38.define(MODRM, "00-0B 10 14 15 17 1C-1E 20-25 28-2B 30-35 37-41 80-82 C8-CD CF D8 DB-DF");
        LEGACY_0F38.define(MODRM, "8A 8B F0 F1 F5 F6 F8-FC");
        LEGACY_0F3A.define(MODRM_IMM8, "08-0F 14-17 20-22 40-42 44 60-63 CC CE CF DF F0");

        VECTOR_0F.define(NONE, "77");
        VECTOR_0F.define(MODRM, "10-17 28-2F 41 42 44-47 4A 4B 50-6F 74-76 78-7F 90-93 98 99 AE D0-FE");
        VECTOR_0F.define(MODRM_IMM8, "70-73 C2 C4-C6");
        VECTOR_0F38.define(MODRM, "00-47 49 4B-55 58-5C 5E 62-66 68 70-73 75-7F 83 88-93 96-A3 A6-B1 B4-BF");
        VECTOR_0F38.define(MODRM, "C4 C6-C8 CA-CD CF DB-EF F2 F3 F5-F7");
        VECTOR_0F3A.define(MODRM_IMM8, "00-06 08-0F 14-1B 1D-23 25-27 30-33 38-3B 3E-44 46 48-4C 50 51 54-57");
        VECTOR_0F3A.define(MODRM_IMM8, "5C-63 66-73 78-7F C2 CE CF DF F0");
        EVEX_4.define(MODRM, "00-03 08-0B 10-13 18-1B 20-23 28-2B 30-33 38-3B 40-4F 60 61 65 66 84 85 88 8A 8B 8F");
        EVEX_4.define(MODRM, "A5 AD AF D0-D3 F0-F2 F4-F9 FC FE FF");
        EVEX_4.define(MODRM_IMM8, "24 2C 6B 80 83 C0 C1");
        EVEX_4.define(MODRM_IMM_FULL, "69 81");
        EVEX_5.define(MODRM, "10 11 1D 2A 2C-2F 51 58-5F 6E 78-7E");
        EVEX_6.define(MODRM, "13 2C 2D 42 43 4C-4F 56 57 96-9F A6-AF B6-BF D6 D7");

        XOP_8.define(MODRM_IMM8, "85-87 8E 8F 95-97 9E 9F A2 A3 A6 B6 C0-C3 CC-CF EC-EF");
        XOP_9.define(MODRM, "01 02 12 80-83 90-9B C1-C3 C6 C7 CB D1-D3 D6 D7 DB E1-E3");
        XOP_A.define(MODRM_IMM32, "10 12");
    }

    /** Null if the opcode is not assigned. */
    @Nullable
    Operands operandsOf(int opcode) {
        return OPERANDS[indexOf(opcode)];
    }

    private void define(Operands operands, String opcodes) {
        for (int opcode : Opcodes.of(opcodes).stream().toArray()) {
            OPERANDS[indexOf(opcode)] = operands;
        }
    }

    @SuppressWarnings("EnumOrdinal") // the table is private and built from the same ordinals
    private int indexOf(int opcode) {
        return ordinal() * 256 + opcode;
    }
}
