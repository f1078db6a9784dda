package dev.tenon.core.symbols;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Asks lookups that are not the session's own. They are anyone's code, so no lock may be held. */
public final class ForeignLookups {
    private ForeignLookups() {}

    public static Optional<MemorySegment> ask(SymbolLookup lookup, String name) {
        try {
            return Objects.requireNonNull(lookup.find(name));
        } catch (LinkException e) {
            throw e;
        } catch (RuntimeException e) {
            String message = "a symbol lookup that was asked for '" + name + "' threw " + e;
            throw new LinkException(List.of(Origin.NONE.problem(Problem.Kind.UNIT_FAILED, name, message)), e);
        }
    }

    /** A library of another session that has closed has no names, as one of the same session has none. */
    public static Optional<MemorySegment> ask(LinkOrder.Entry entry, String name) {
        try {
            return ask(entry.lookup(), name);
        } catch (LinkException failure) {
            if (entry.isGone()) {
                return Optional.empty();
            }
            throw failure;
        }
    }
}
