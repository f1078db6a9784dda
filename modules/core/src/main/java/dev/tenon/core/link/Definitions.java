package dev.tenon.core.link;

import dev.tenon.core.Problem;
import java.util.List;

/** Something that defines and refers to names: an object or a shared library. */
public non-sealed interface Definitions extends Contents {
    /** The format, or empty if any library can hold this. */
    String format();

    SymbolList symbols();

    /** Whether there is work to do at start or at exit. */
    default boolean hasInitializer() {
        return false;
    }

    /** Whether this is part of the library's next batch even if nothing refers to it. */
    default boolean isEager() {
        return hasInitializer();
    }

    /** Whether it needs something that can be had only before a program runs, and so cannot wait for a first call. */
    default boolean needsEarlyLink() {
        return false;
    }

    default boolean isSharedLibrary() {
        return false;
    }

    /** The libraries that it asks for, in order. Those of a shared library are the system loader's business. */
    default List<String> dependentLibraries() {
        return List.of();
    }

    default List<String> linkerOptions() {
        return List.of();
    }

    /** Why {@link dev.tenon.core.InputOption#OBJECTIVE_C} would link it as a member that nothing refers to. */
    default ObjectiveC objectiveC() {
        return ObjectiveC.NONE;
    }

    enum ObjectiveC {
        NONE,
        CLASSES,
        ONLY_CATEGORIES
    }

    default Description describe() {
        return new Description("", "", List.of());
    }

    /** What only an {@link dev.tenon.core.Inspection} needs to know. */
    record Description(String kind, String machine, List<String> initializers) {}

    /** Where an entry is defined. For messages. */
    default Problem.Place placeOf(int entry, Origin origin) {
        return origin.place();
    }

    /** Whether there is a definition of this name that only the object itself can see. For hints. */
    default boolean definesLocally(String name) {
        return false;
    }

    /** Whether no link changes it, so that links may share it, also at once. */
    default boolean canBeShared() {
        return false;
    }
}
