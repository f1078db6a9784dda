package dev.tenon.jitlink.object;

/**
 * A field that gets its value from a symbol.
 *
 * @param type in the format's own numbers
 * @param addend also where the format keeps it in the field
 * @param subtrahend a symbol whose address is subtracted, or {@link #NO_SYMBOL}
 */
public record Relocation(long offset, int type, int symbol, long addend, int subtrahend) {
    public static final int NO_SYMBOL = -1;

    public Relocation(long offset, int type, int symbol, long addend) {
        this(offset, type, symbol, addend, NO_SYMBOL);
    }

    /** One format's types of relocation for one machine. */
    public interface Types {
        int UNSUPPORTED = -1;

        /** The size of the field in bytes, or {@link #UNSUPPORTED}. */
        int width(int type);

        String name(int type);

        /** Whether a call or a jump may have a field of this type, which is then relative to the instruction. */
        boolean mayBranch(int type);

        /** How much the addend of such a field takes off for the field itself, from whose end the distance counts. */
        default int bias() {
            return 0;
        }

        /**
         * The type that sends a call through a register to its symbol whenever the register holds its subtrahend; or
         * {@link #UNSUPPORTED}.
         */
        default int divertedCall() {
            return UNSUPPORTED;
        }

        /** The type of this name, or {@link #UNSUPPORTED}. */
        int named(String name);
    }
}
