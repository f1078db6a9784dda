package dev.tenon.jitlink.object;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Relocatable;
import dev.tenon.jitlink.machine.Machine;

/** A relocatable object of any format. Its bytes, and its relocations, stay where they lie. */
public interface ObjectFile extends Relocatable {
    Sections sections();

    Symbols table();

    Machine machine();

    Relocation.Types relocationTypes();

    /** No fewer than the functions that have unwind information. */
    int frames();

    /** How much zero-fill the object addresses with 32 bits. */
    long zeroBytes();

    /** Whether the object has thread-locals, or refers to any. */
    boolean usesThreadLocals();

    boolean hasCommons();

    default boolean hasIndirectFunctions() {
        return false;
    }

    /** What an entry that is a {@link SymbolList#START_STOP} bounds. */
    Bound boundOf(int entry);

    /** One end of an {@linkplain Sections.Placement#output output section}. */
    record Bound(String output, boolean start) {}

    /** Static thread-local storage can be enlarged only by starting the process again. */
    @Override
    default boolean needsEarlyLink() {
        return usesThreadLocals() || hasIndirectFunctions();
    }

    @Override
    default Problem.Place placeOf(int entry, Origin origin) {
        int symbol = table().symbolOf(entry);
        int section = symbol < 0 ? 0 : table().section(symbol);
        return section > 0 ? origin.at(sections().name(section), table().value(symbol)) : origin.place();
    }
}
