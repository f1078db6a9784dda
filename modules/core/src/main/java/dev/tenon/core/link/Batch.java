package dev.tenon.core.link;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Units that are linked together, with every name that they use resolved. */
public interface Batch {
    /** The units of each library, dependencies first. */
    List<? extends Part> parts();

    /** Whether the link is only a check, after which the images are released and no code may have run. */
    boolean isTrial();

    /** Whether some name has no definition. That is an error only where a relocation uses it. */
    boolean hasUndefined();

    /** Reports the batch's progress. */
    void reached(SymbolState state);

    /** Explains an undefined name, given the places that use it and the unit of the first. */
    Problem undefined(BatchUnit unit, int entry, List<Problem.Place> uses, int useCount);

    /** One library's share of a batch. */
    interface Part {
        Library library();

        LibrarySettings settings();

        ObjectPlatform platform();

        /** The passes of the active plugins, in order. */
        List<Hooks.Pass> passes();

        /** Objects and shared libraries, in link order. */
        List<? extends BatchUnit> units();

        /** The units whose definitions are a {@link StubDefinitions}. */
        List<? extends BatchUnit> stubUnits();

        /** The definitions that are wanted whatever refers to them, if unused sections are to be left out. */
        List<Definition> roots();

        /** The definition that the library's references to a name get, hidden or not, linked or not. */
        @Nullable
        Definition bindingOf(String name);
    }

    /** An entry of a unit that defines a name. */
    record Definition(BatchUnit unit, int entry) {}
}
