package dev.tenon.jitlink.machine;

/**
 * A 32-bit field of an instruction that cannot hold what its relocation asks for.
 *
 * @param offset where the field lies, from the start of its function
 * @param kind how the relocation computes the field
 * @param value the psABI's {@code S + A}
 */
public record FarField(int offset, Kind kind, long value) {
    /** The relocations that have only 32 bits for an address. */
    public enum Kind {
        /** {@code R_X86_64_PC32}: the target is the value plus the distance from the field to the instruction's end. */
        PC_RELATIVE,
        /** {@code R_X86_64_32}. */
        ABSOLUTE_UNSIGNED,
        /** {@code R_X86_64_32S}. */
        ABSOLUTE_SIGNED
    }
}
