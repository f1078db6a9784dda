package dev.tenon.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes any number of distinct objects from one, by patching the digits of its function's name. */
final class UnitTemplate {
    static final String NAME = "unit_00000000";

    /** The object, one character for each byte. */
    private final String object;

    UnitTemplate(String file) throws IOException {
        object = Files.readString(Path.of(file), ISO_8859_1);
    }

    Copy copy(int index) {
        String digits = Integer.toString(index);
        String name = NAME.substring(0, NAME.length() - digits.length()) + digits;
        return new Copy(name, object.replace(NAME, name).getBytes(ISO_8859_1));
    }

    /** An object that is ready to be added, so that patching stays outside the timing. */
    static final class Copy {
        private final String name;
        private final byte[] bytes;

        private Copy(String name, byte[] bytes) {
            this.name = name;
            this.bytes = bytes;
        }

        /** Adds the object and links it, as a batch of its own. */
        Linked linkInto(Library library) {
            Unit unit = library.add(name, bytes);
            return new Linked(unit, library.findOrThrow(name));
        }
    }

    record Linked(Unit unit, MemorySegment function) {}
}
