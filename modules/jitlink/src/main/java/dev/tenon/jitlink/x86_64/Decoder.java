package dev.tenon.jitlink.x86_64;

import static dev.tenon.jitlink.x86_64.Instruction.ABSENT;
import static dev.tenon.jitlink.x86_64.Instruction.REX_B;
import static dev.tenon.jitlink.x86_64.Instruction.REX_R;
import static dev.tenon.jitlink.x86_64.Instruction.REX_W;
import static dev.tenon.jitlink.x86_64.Instruction.REX_X;

import dev.tenon.jitlink.x86_64.Instruction.Encoding;
import dev.tenon.jitlink.x86_64.Instruction.Field;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the parts of one instruction of 64-bit mode. */
final class Decoder {
    private static final int LONGEST_INSTRUCTION = 15;

    private final ByteBuffer code;
    private final int start;
    private final int limit;
    private final Set<Prefix> prefixes = EnumSet.noneOf(Prefix.class);
    private int position;
    private Encoding encoding = Encoding.PLAIN;
    private int rex;
    private int vvvv = ABSENT;
    private int modRm = ABSENT;
    private int sib = ABSENT;

    private Decoder(ByteBuffer code, int start) {
        this.code = code;
        this.start = start;
        this.limit = start + Math.min(LONGEST_INSTRUCTION, code.limit() - start);
        this.position = start;
    }

    /** Null if the bytes are no known instruction, or if it does not end within the buffer's limit. */
    static @Nullable Instruction decode(ByteBuffer code, int start) {
        return new Decoder(code, start).instruction();
    }

    private @Nullable Instruction instruction() {
        readLegacyPrefixes();
        int encodingAt = position;
        OpcodeMap map = startsVectorPrefix() ? readVectorPrefix() : readRexAndEscapes();
        if (map == null) {
            return null;
        }
        int opcodeAt = position;
        int opcode = next();
        Operands operands = operandsOf(map, opcode);
        if (operands == null) {
            return null;
        }
        Field displacement = skip(operands.hasModRm ? readModRm(operands) : 0);
        Field immediate = skip(immediateSize(operands));
        if (position > limit) {
            return null;
        }
        return new Instruction(
                start,
                prefixes,
                encoding,
                encodingAt,
                rex,
                vvvv,
                map,
                opcode,
                opcodeAt,
                operands,
                modRm,
                sib,
                displacement,
                immediate);
    }

    private void readLegacyPrefixes() {
        for (Prefix prefix = Prefix.of(peek(0)); prefix != null; prefix = Prefix.of(peek(0))) {
            prefixes.add(prefix);
            position++;
        }
    }

    private @Nullable OpcodeMap readRexAndEscapes() {
        if (accept(Instruction.REX2)) {
            return readRex2();
        }
        if ((peek(0) & 0xF0) == 0x40) {
            encoding = Encoding.REX;
            rex = next() & 0x0F;
        }
        if (!accept(0x0F)) {
            return OpcodeMap.PRIMARY;
        }
        if (accept(0x38)) {
            return OpcodeMap.LEGACY_0F38;
        }
        return accept(0x3A) ? OpcodeMap.LEGACY_0F3A : OpcodeMap.LEGACY_0F;
    }

    /** Its top bit stands for the escape. It cannot go with the rows of opcodes that name no register. */
    private @Nullable OpcodeMap readRex2() {
        encoding = Encoding.REX2;
        int payload = next();
        rex = payload & 0x7F;
        int row = peek(0) >> 4;
        if (payload != rex) {
            return row == 3 || row == 8 ? null : OpcodeMap.LEGACY_0F;
        }
        return row == 7 || row == 0xA || row == 0xE ? null : OpcodeMap.PRIMARY;
    }

    private boolean startsVectorPrefix() {
        return switch (peek(0)) {
            case 0xC4, 0xC5, 0x62 -> true;
            case 0x8F -> (peek(1) & 0x1F) >= 8; // below that it is pop
            default -> false;
        };
    }

    private @Nullable OpcodeMap readVectorPrefix() {
        if (prefixes.contains(Prefix.LOCK)
                || prefixes.contains(Prefix.REPEAT)
                || prefixes.contains(Prefix.OPERAND_SIZE)) {
            return null;
        }
        int escape = next();
        int first = next();
        rex = (~first >> 5) & 7;
        if (escape == 0xC5) {
            encoding = Encoding.VEX2;
            rex &= REX_R;
            takeRegisterAndImpliedPrefix(first);
            return OpcodeMap.VECTOR_0F;
        }
        int second = next();
        rex |= (second >> 4) & REX_W;
        takeRegisterAndImpliedPrefix(second);
        if (escape == 0x62) {
            return readRestOfEvex(first, second);
        }
        encoding = escape == 0xC4 ? Encoding.VEX3 : Encoding.XOP;
        return escape == 0xC4 ? vexMap(first & 0x1F) : xopMap(first & 0x1F);
    }

    /** All of the fifth bits of register numbers are inverted, but that of B. */
    private @Nullable OpcodeMap readRestOfEvex(int first, int second) {
        encoding = Encoding.EVEX;
        int third = next();
        rex |= ((~first >> 2 & REX_R) | (~second >> 1 & REX_X) | (first >> 3 & REX_B)) << Instruction.SECOND;
        OpcodeMap map = evexMap(first & 7);
        boolean hasNewDestination = (third & 0x10) != 0;
        vvvv = map == OpcodeMap.EVEX_4 && !hasNewDestination ? ABSENT : vvvv | (~third & 8) << 1;
        return map;
    }

    private void takeRegisterAndImpliedPrefix(int payload) {
        vvvv = (~payload >> 3) & 0x0F;
        int implied = payload & 3;
        if (implied != 0) {
            prefixes.add(implied == 1 ? Prefix.OPERAND_SIZE : Prefix.REPEAT);
        }
    }

    private static @Nullable OpcodeMap vexMap(int number) {
        return switch (number) {
            case 1 -> OpcodeMap.VECTOR_0F;
            case 2 -> OpcodeMap.VECTOR_0F38;
            case 3 -> OpcodeMap.VECTOR_0F3A;
            default -> null;
        };
    }

    private static @Nullable OpcodeMap evexMap(int number) {
        return switch (number) {
            case 4 -> OpcodeMap.EVEX_4;
            case 5 -> OpcodeMap.EVEX_5;
            case 6 -> OpcodeMap.EVEX_6;
            default -> vexMap(number);
        };
    }

    private static @Nullable OpcodeMap xopMap(int number) {
        return switch (number) {
            case 8 -> OpcodeMap.XOP_8;
            case 9 -> OpcodeMap.XOP_9;
            case 10 -> OpcodeMap.XOP_A;
            default -> null;
        };
    }

    private @Nullable Operands operandsOf(OpcodeMap map, int opcode) {
        Operands listed = map.operandsOf(opcode);
        if (listed == Operands.REL32 && is16Bit()) {
            return null; // Intel and AMD disagree about its length
        }
        if (map == OpcodeMap.LEGACY_0F
                && opcode == 0x78
                && (prefixes.contains(Prefix.OPERAND_SIZE) || prefixes.contains(Prefix.REPEAT))) {
            return Operands.MODRM_IMM16; // extrq, insertq
        }
        return map == OpcodeMap.PRIMARY || map == OpcodeMap.EVEX_4 ? refineByModRm(opcode, listed) : listed;
    }

    /** For a few opcodes the ModRM byte decides whether the instruction exists and whether an immediate follows. */
    private @Nullable Operands refineByModRm(int opcode, @Nullable Operands listed) {
        int following = peek(0);
        int extension = (following >> 3) & 7;
        return switch (opcode) {
            case 0x8D -> following >> 6 != 3 ? listed : null;
            case 0x8F -> extension == 0 ? listed : null;
            case 0xC6, 0xC7 -> extension == 0 || following == 0xF8 ? listed : null; // mov; xabort, xbegin
            case 0xF6 -> extension <= 1 ? Operands.MODRM_IMM8 : listed; // test
            case 0xF7 -> extension <= 1 ? Operands.MODRM_IMM_FULL : listed;
            case 0xFE -> extension <= 1 ? listed : null;
            case 0xFF -> extension != 7 ? listed : null;
            default -> listed;
        };
    }

    /** Reads the ModRM and SIB bytes and returns the size of the displacement. */
    private int readModRm(Operands operands) {
        modRm = next();
        int mod = modRm >> 6;
        if (mod == 3 || operands == Operands.MODRM_REGISTERS) {
            return 0;
        }
        int base = modRm & 7;
        if (base == 4) {
            sib = next();
            base = sib & 7;
        }
        return switch (mod) {
            case 0 -> base == 5 ? 4 : 0;
            case 1 -> 1;
            default -> 4;
        };
    }

    private int immediateSize(Operands operands) {
        int full = is16Bit() ? 2 : 4;
        return switch (operands) {
            case NONE, MODRM, MODRM_REGISTERS -> 0;
            case IMM8, REL8, MODRM_IMM8 -> 1;
            case IMM16, MODRM_IMM16 -> 2;
            case IMM16_IMM8 -> 3;
            case REL32, MODRM_IMM32 -> 4;
            case IMM_FULL, MODRM_IMM_FULL -> full;
            case IMM_WIDE -> (rex & REX_W) != 0 ? 8 : full;
            case MEMORY_OFFSET -> prefixes.contains(Prefix.ADDRESS_SIZE) ? 4 : 8;
        };
    }

    private boolean is16Bit() {
        return prefixes.contains(Prefix.OPERAND_SIZE) && (rex & REX_W) == 0;
    }

    private Field skip(int size) {
        Field field = new Field(position, size);
        position += size;
        return field;
    }

    private boolean accept(int expected) {
        boolean found = peek(0) == expected;
        if (found) {
            position++;
        }
        return found;
    }

    private int next() {
        int value = peek(0);
        position++;
        return value;
    }

    /** Past the limit every byte reads as zero, so that one check at the end finds a truncated instruction. */
    private int peek(int ahead) {
        return position + ahead < limit ? Byte.toUnsignedInt(code.get(position + ahead)) : 0;
    }
}
