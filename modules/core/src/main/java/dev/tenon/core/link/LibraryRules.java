package dev.tenon.core.link;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a format's native linker finds libraries and takes members from them. The defaults are GNU ld's. */
public interface LibraryRules {
    /** The folders that are searched after a library's own. */
    List<Path> systemFolders();

    /** The files that a library's name can mean, the preferred first. */
    List<String> libraryFileNames(String name, boolean staticOnly);

    /** Whether a library's file is found in any letter case. */
    default boolean ignoresLetterCase() {
        return false;
    }

    /** The system's shared library that a name means if the search finds no file for it; or null. */
    default @Nullable Path installedLibrary(String name) {
        return null;
    }

    /** Whether a name, as {@code -l} or an input gives it, means the C runtime unless the search path has such a file. */
    default boolean namesRuntime(String name) {
        return false;
    }

    /** Whether it means the C runtime even if there is such a file. */
    default boolean isAlwaysRuntime(String name) {
        return false;
    }

    /** Whether a library that an input asks for is passed over if it cannot be found. */
    default boolean toleratesMissingDependents() {
        return false;
    }

    /** Whether an input of that file name, added before or after, is the library that an input asks for. */
    default boolean findsDependentsOnLine() {
        return false;
    }

    /** Whether the link goes on if nothing defines a name that {@code -u} gives. */
    default boolean mayStayUndefined(String required) {
        return true;
    }

    default MemberOrder memberOrder() {
        return MemberOrder.SWEEP;
    }

    /** An archive's index with the names that the format's objects declare, as they spell them. */
    default Archive.Index declaredIndex(Archive.Index index) {
        return index;
    }

    /** Names in an archive's index that tell of members whose other names it lacks, each with what to say of those. */
    default Map<String, String> marksOfUnlistedMembers() {
        return Map.of();
    }

    default Repeats repeats() {
        return Repeats.COUNT;
    }

    /** What naming a file again on the line does. */
    enum Repeats {
        COUNT,
        /** An archive gives each member once. */
        COUNT_FOR_OBJECTS,
        IGNORED
    }

    /** Which archive supplies a name, and where its members stand in the order of initializers. */
    enum MemberOrder {
        /** GNU ld: the first archive at or after the referrer. Members stand at their archive, as they are extracted. */
        SWEEP,
        /** ld64.lld: the first archive on the line, even for a weak reference. A unit stands after those it pulls in. */
        DEPTH_FIRST,
        /** lld-link: the first archive on the line. Members stand after all objects, as they are first asked for. */
        BREADTH_FIRST
    }
}
