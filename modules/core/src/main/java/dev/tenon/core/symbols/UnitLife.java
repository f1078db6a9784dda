package dev.tenon.core.symbols;

import dev.tenon.core.SymbolState;
import org.jspecify.annotations.Nullable;

/** What becomes of a unit once it is linked, as far as the layers before {@code lifetime} need to know. */
public interface UnitLife {
    /** Ready, Initialized or Failed. */
    SymbolState state();

    /** The thread that is running its initializers now, if any. */
    @Nullable
    Thread starter();

    /** Whether its memory goes back with the close that is under way. */
    boolean isDying();

    /** Whether other units can go on using its shared definitions once it has closed. */
    boolean canLinger();
}
