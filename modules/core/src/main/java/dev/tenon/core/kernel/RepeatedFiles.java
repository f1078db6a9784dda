package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import dev.tenon.core.kernel.Options.InputFlag;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.LibraryRules.Repeats;
import dev.tenon.core.link.Origin;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The files on one library's line that its native linker takes once, however often they are named. Needs the link lock. */
final class RepeatedFiles {
    private final Map<Object, AddedInput> firstMentions = new HashMap<>(0);

    /** Equal for one file, until that changes; null if every mention of the input counts. Needs no lock. */
    static @Nullable Object identityOf(SessionLibrary library, Input input, String format, boolean isArchive) {
        Path path = input.path();
        if (path == null || format.isEmpty() || library.settings.shadowing()) {
            return null;
        }
        Repeats repeats =
                library.session.services.platformFor(format, input.origin()).repeats();
        if (repeats == Repeats.COUNT || (repeats == Repeats.COUNT_FOR_OBJECTS && !isArchive)) {
            return null;
        }
        BasicFileAttributes file = FileInUse.attributesOf(input.origin(), path);
        Object key =
                Objects.requireNonNullElse(file.fileKey(), path.toAbsolutePath().normalize());
        return List.of(key, file.lastModifiedTime(), file.size());
    }

    /** Whether the objects that an input would bring unasked are in its library already. */
    boolean addsNothing(AddedInput input, List<InputExpander.Piece> pieces) {
        AddedInput first = input.file == null ? null : firstMentions.get(input.file);
        if (first == null || (pieces.size() == 1 && pieces.getFirst().index() != null)) {
            return false;
        } else if (first.archives.isEmpty()
                || (!input.options.has(InputFlag.WHOLE_ARCHIVE) && first.options.has(InputFlag.OBJECTIVE_C))) {
            return true;
        }
        // One native linker ignores the later option, and another applies it to the earlier mention.
        throw Origin.of(input.name())
                .error(
                        Problem.Kind.UNSUPPORTED,
                        "is on the link line already, where less of it is asked for",
                        "hint: give the option at its first mention");
    }

    void added(AddedInput input) {
        if (input.file != null) {
            firstMentions.putIfAbsent(input.file, input);
        }
    }

    void closed(AddedInput input) {
        if (input.file != null) {
            firstMentions.remove(input.file, input);
        }
    }
}
