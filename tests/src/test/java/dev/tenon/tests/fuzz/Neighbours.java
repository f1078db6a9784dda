package dev.tenon.tests.fuzz;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.SymbolState;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Code, constants and data on both sides of the gap that the next small link will fill. */
final class Neighbours {
    private static final List<String> NAMES = List.of("code", "constants", "data");

    private final List<MemorySegment> segments = new ArrayList<>();
    private final List<MemorySegment> copies = new ArrayList<>();

    Neighbours(Session session) {
        watch(link(session, "neighbour.o"));
        try (Library _ = link(session, "gap.o")) {
            watch(link(session, "neighbour.o"));
        }
    }

    private static Library link(Session session, String file) {
        Library library = session.newLibrary(file);
        library.add(Path.of(file));
        library.findAll(NAMES, SymbolState.READY);
        return library;
    }

    private void watch(Library library) {
        for (String name : NAMES) {
            MemorySegment segment = library.findOrThrow(name);
            segments.add(segment);
            copies.add(MemorySegment.ofArray(segment.toArray(ValueLayout.JAVA_BYTE)));
        }
    }

    void checkUntouched() {
        for (int i = 0; i < segments.size(); i++) {
            if (segments.get(i).byteSize() == 0 || segments.get(i).mismatch(copies.get(i)) >= 0) {
                throw new AssertionError("a link wrote to the " + NAMES.get(i % NAMES.size()) + " of another library");
            }
        }
    }
}
