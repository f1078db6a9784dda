package dev.tenon.jitlink.x86_64;

/** What follows an opcode. A "full" immediate has two bytes in a 16-bit operation and four in any other. */
enum Operands {
    NONE(false),
    IMM8(false),
    IMM16(false),
    IMM16_IMM8(false),
    IMM_FULL(false),
    /** As wide as the operation, even if that is 64 bits. */
    IMM_WIDE(false),
    /** An absolute address with no ModRM byte. */
    MEMORY_OFFSET(false),
    REL8(false),
    REL32(false),
    MODRM(true),
    /** The ModRM byte names two registers, whatever its mod field says. */
    MODRM_REGISTERS(true),
    MODRM_IMM8(true),
    MODRM_IMM16(true),
    MODRM_IMM32(true),
    MODRM_IMM_FULL(true);

    final boolean hasModRm;

    Operands(boolean hasModRm) {
        this.hasModRm = hasModRm;
    }
}
