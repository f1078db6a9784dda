package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import dev.tenon.core.kernel.Options.InputFlag;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.LibraryRules.MemberOrder;
import dev.tenon.core.link.Origin;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** lld's ports take each member of an archive once, however often the line names the file. GNU ld takes it each time. */
final class RepeatedArchives {
    private RepeatedArchives() {}

    /** Equal for one file, until that changes; null if the input is no file. */
    static @Nullable Object identityOf(Input archive) {
        Path path = archive.path();
        if (path == null) {
            return null;
        }
        BasicFileAttributes file = FileInUse.attributesOf(archive.origin(), path);
        Object key =
                Objects.requireNonNullElse(file.fileKey(), path.toAbsolutePath().normalize());
        return List.of(key, file.lastModifiedTime(), file.size());
    }

    /** Whether the members that an input would bring unasked are in its library already. Needs the link lock. */
    static boolean addsNothing(AddedInput input) {
        SessionLibrary library = input.library;
        boolean whole = input.options.has(InputFlag.WHOLE_ARCHIVE);
        if (input.archiveFile == null
                || !(whole || input.options.has(InputFlag.OBJECTIVE_C))
                || library.settings.shadowing()
                || !library.format.hasPlatform()
                || library.format.platform().memberOrder() == MemberOrder.SWEEP) {
            return false;
        }
        for (AddedInput earlier : library.inputs) {
            if (input.archiveFile.equals(earlier.archiveFile)) {
                if (earlier.options.has(InputFlag.WHOLE_ARCHIVE)
                        || (!whole && earlier.options.has(InputFlag.OBJECTIVE_C))) {
                    return true;
                }
                // One native linker ignores the later option, and another applies it to the earlier mention.
                throw Origin.of(input.name())
                        .error(
                                Problem.Kind.UNSUPPORTED,
                                "is on the link line already, where fewer of its members are asked for",
                                "hint: give the option at its first mention");
            }
        }
        return false;
    }
}
