package dev.tenon.spark.code;

import dev.tenon.core.Inspection;
import java.lang.foreign.Linker;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Tells code that cannot throw, whose calls need no guard. A guarded call costs twice as much, and counts itself in a word
 * for which an executor's tasks contend.
 */
final class Throwers {
    private Throwers() {}

    /** Only an unwinder throws, and code has none if it needs nothing but the C library, and leaves its loader alone. */
    static boolean mayBeAmong(List<Inspection> objects) {
        List<Inspection.Name> names =
                objects.stream().flatMap(object -> object.symbols().stream()).toList();
        Set<String> defined = names.stream()
                .filter(Inspection.Name::defined)
                .map(Inspection.Name::name)
                .collect(Collectors.toSet());
        return objects.stream().anyMatch(Throwers::hasUnseenCode)
                || names.stream()
                        .map(Inspection.Name::name)
                        .anyMatch(name -> name.startsWith("_Unwind_") || !(defined.contains(name) || isHarmless(name)));
    }

    private static boolean hasUnseenCode(Inspection object) {
        return !List.of("ELF object", "LLVM bitcode").contains(object.format())
                || !object.dependentLibraries().isEmpty();
    }

    private static boolean isHarmless(String name) {
        return name.equals("_GLOBAL_OFFSET_TABLE_")
                || (!name.matches("_?dl.*")
                        && Linker.nativeLinker().defaultLookup().find(name).isPresent());
    }
}
