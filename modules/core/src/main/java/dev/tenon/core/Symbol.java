package dev.tenon.core;

/**
 * A name in a library, at the moment when it was asked for.
 *
 * @param name the name as C spells it
 * @param kind what it names
 * @param size its size in bytes, or 0 if that is not known
 * @param state how far it has been linked
 * @param unit the name of the object or archive member that defines it
 */
public record Symbol(String name, Kind kind, long size, SymbolState state, String unit) {
    /** What a name stands for. */
    public enum Kind {
        /** Code. */
        FUNCTION,
        /** A variable or a constant. */
        DATA,
        /** A variable of which each thread has its own. */
        THREAD_LOCAL,
        /** A unit's {@linkplain Unit#initializerSymbol initializer symbol}. */
        INITIALIZER,
        /** A plain address, or a name in an archive member that has not been read. */
        UNKNOWN
    }
}
