package dev.tenon.core.support;

import dev.tenon.core.InputOption;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.spi.DependentLibraries;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values behind {@link InputOption} and {@link LibraryOption}, and what a list of them adds up to. */
public final class Options {
    private Options() {}

    public enum InputFlag implements InputOption {
        WHOLE_ARCHIVE,
        OBJECTIVE_C,
        AS_MEMBER,
        AS_NEEDED,
        STATIC,
        ALLOW_DUPLICATES,
        LAZY,
        SWITCH_OWN_CALLS,
        INLINABLE,
        TIERED
    }

    public static final class Group implements InputOption {}

    public sealed interface Setting extends LibraryOption {}

    public enum RuntimeChoice implements Setting {
        NO_C_RUNTIME,
        MINIMAL_C_RUNTIME
    }

    public enum Shadowing implements Setting {
        SHADOWING
    }

    public enum Placement implements Setting {
        LOW_ADDRESSES
    }

    public record SearchPath(List<Path> folders) implements Setting {}

    public record RunPath(List<Path> folders) implements Setting {}

    public record Wrap(List<String> names) implements Setting {}

    public record GcSections(List<String> roots) implements Setting {}

    public record AutoLink(DependentLibraries policy) implements Setting {}

    public record FormatOf(Path file) implements Setting {}

    public record TiedTo(Arena arena) implements Setting {}

    /** The options of one input. */
    public record ForInput(Set<InputFlag> flags, @Nullable Group group) {
        public static final ForInput DEFAULT = new ForInput(Set.of(), null);

        public static ForInput of(InputOption... options) {
            if (options.length == 0) {
                return DEFAULT;
            }
            Set<InputFlag> flags = EnumSet.noneOf(InputFlag.class);
            Group group = null;
            for (InputOption option : options) {
                if (Objects.requireNonNull(option) instanceof Group chosen) {
                    group = chosen;
                } else {
                    flags.add((InputFlag) option);
                }
            }
            return new ForInput(flags, group);
        }

        public boolean has(InputFlag flag) {
            return flags.contains(flag);
        }

        /** The options for a library that an input with these options asks for. */
        public ForInput forDependentLibrary() {
            Set<InputFlag> inherited = EnumSet.of(InputFlag.STATIC, InputFlag.LAZY);
            inherited.retainAll(flags);
            return new ForInput(inherited, null);
        }

        /** The options for an input that a script with these options names. */
        public ForInput inScript(boolean asNeeded, @Nullable Group scriptGroup) {
            Set<InputFlag> all = EnumSet.noneOf(InputFlag.class);
            all.addAll(flags);
            if (asNeeded) {
                all.add(InputFlag.AS_NEEDED);
            }
            return new ForInput(all, group == null ? scriptGroup : group);
        }
    }

    public static LibrarySettings forLibrary(LibraryOption... options) {
        RuntimeUse runtime = RuntimeUse.FULL;
        List<Path> searchPath = new ArrayList<>();
        List<Path> runPath = new ArrayList<>();
        List<String> wrapped = new ArrayList<>();
        List<String> gcRoots = null;
        Arena arena = null;
        boolean shadowing = false;
        boolean low = false;
        DependentLibraries policy = null;
        for (LibraryOption option : options) {
            if (Objects.requireNonNull(option) instanceof RuntimeChoice choice) {
                runtime = choice == RuntimeChoice.NO_C_RUNTIME ? RuntimeUse.NONE : RuntimeUse.MINIMAL;
            } else if (option == Shadowing.SHADOWING) {
                shadowing = true;
            } else if (option == Placement.LOW_ADDRESSES) {
                low = true;
            } else if (option instanceof SearchPath path) {
                searchPath.addAll(path.folders());
            } else if (option instanceof RunPath path) {
                runPath.addAll(path.folders());
            } else if (option instanceof Wrap wrap) {
                wrapped.addAll(wrap.names());
            } else if (option instanceof GcSections gc) {
                gcRoots = gcRoots == null ? new ArrayList<>() : gcRoots;
                gcRoots.addAll(gc.roots());
            } else if (option instanceof AutoLink autoLink) {
                policy = autoLink.policy();
            } else if (option instanceof TiedTo tiedTo) {
                arena = tiedTo.arena();
            }
        }
        return new LibrarySettings(runtime, searchPath, runPath, wrapped, gcRoots, arena, policy, shadowing, low);
    }
}
