package dev.tenon.core.line;

import dev.tenon.core.Problem;
import dev.tenon.core.input.Piece;
import dev.tenon.core.link.Origin;
import dev.tenon.core.support.Options.InputFlag;
import dev.tenon.core.symbols.AddedInput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The files on one library's line that its native linker takes once, however often they are named. */
final class RepeatedFiles {
    private final Map<Object, Mention> firstMentions = new HashMap<>(0);
    private final Map<AddedInput, Object> files = new HashMap<>(0);

    private record Mention(AddedInput input, boolean isArchive) {}

    /** Whether the objects that an input would bring unasked are in its library already. */
    boolean addsNothing(AddedInput input, @Nullable Object file, List<Piece> pieces) {
        Mention first = file == null ? null : firstMentions.get(file);
        if (first == null
                || !first.input().isOpen()
                || (pieces.size() == 1 && pieces.getFirst().index() != null)) {
            return false;
        } else if (!first.isArchive()
                || (!input.options.has(InputFlag.WHOLE_ARCHIVE)
                        && first.input().options.has(InputFlag.OBJECTIVE_C))) {
            return true;
        }
        // One native linker ignores the later option, and another applies it to the earlier mention.
        throw Origin.of(input.name())
                .error(
                        Problem.Kind.UNSUPPORTED,
                        "is on the link line already, where less of it is asked for",
                        "hint: give the option at its first mention");
    }

    void added(AddedInput input, @Nullable Object file, boolean isArchive) {
        Mention first = file == null ? null : firstMentions.get(file);
        if (file != null && (first == null || !first.input().isOpen())) {
            files.put(input, file);
            firstMentions.put(file, new Mention(input, isArchive));
        }
    }

    void closed(AddedInput input) {
        Object file = files.isEmpty() ? null : files.remove(input);
        Mention first = file == null ? null : firstMentions.get(file);
        if (first != null && first.input() == input) {
            firstMentions.remove(file);
        }
    }
}
