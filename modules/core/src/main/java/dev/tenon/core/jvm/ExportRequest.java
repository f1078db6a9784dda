package dev.tenon.core.jvm;

import dev.tenon.core.ExportOption;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the options of one export ask for. */
public final class ExportRequest {
    final Set<String> listed = new LinkedHashSet<>();

    @Nullable
    String libraryFile;

    /** Whether no option chose names. */
    boolean all = true;

    public sealed interface Setting extends ExportOption {}

    public record Listed(List<String> names) implements Setting {}

    public record LibraryName(String file) implements Setting {
        public static LibraryName of(String name) {
            boolean exact = name.startsWith(":");
            String bare = exact ? name.substring(1) : name;
            if (bare.isEmpty() || bare.contains("/") || bare.contains("\0")) {
                throw new IllegalArgumentException("'" + name + "' is not a library's name");
            }
            if (!exact && (name.endsWith(".so") || name.contains(".so."))) {
                throw new IllegalArgumentException("'" + name + "' is a file's name: write it as ':" + name + "'");
            }
            return new LibraryName(exact ? bare : System.mapLibraryName(name));
        }
    }

    public ExportRequest(ExportOption... options) {
        for (ExportOption option : options) {
            if (Objects.requireNonNull(option) instanceof LibraryName(String file)) {
                if (libraryFile != null) {
                    throw new IllegalArgumentException("an export has one library name");
                }
                libraryFile = file;
            } else if (option instanceof Listed(List<String> names)) {
                all = false;
                listed.addAll(names);
            }
        }
    }
}
