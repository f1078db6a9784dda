package dev.tenon.core.input;

import dev.tenon.core.Library;
import dev.tenon.core.Problem;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A library's object format, which its first input fixes, and how inputs are read for a library of that format. */
public final class LibraryFormat {
    public final InputReader reader;

    final LibrarySettings settings;
    final Platforms platforms;

    private final Library library;
    private final @Nullable Extensions plugins;
    private volatile String name = "";
    private volatile @Nullable ObjectPlatform fixedPlatform;
    private volatile CallingConvention convention;
    /** Whether an upcall has been made in the host's convention for want of a format. */
    private volatile boolean calledUpEarly;

    /** With no plugins, none sees the library's inputs. */
    public LibraryFormat(
            Library library,
            LibrarySettings settings,
            Platforms platforms,
            InputReader reader,
            @Nullable Extensions plugins,
            HostConvention hostConvention) {
        this.library = library;
        this.settings = settings;
        this.platforms = platforms;
        this.reader = reader;
        this.plugins = plugins;
        convention = hostConvention;
    }

    /** The platform that links this format; the host's own until an input has fixed that. */
    public ObjectPlatform platform() {
        ObjectPlatform fixed = fixedPlatform;
        return fixed != null ? fixed : platforms.linking(name, Origin.NONE);
    }

    public boolean hasPlatform() {
        return fixedPlatform != null || platforms.links(name);
    }

    public ObjectPlatform.CRuntime runtime() {
        return platform().runtimeOf(library);
    }

    public CallingConvention convention() {
        return convention;
    }

    public boolean hasForeignConvention() {
        return !(convention instanceof HostConvention);
    }

    /** After this, an input with another convention is refused. */
    public CallingConvention conventionForUpcall() {
        calledUpEarly |= name.isEmpty();
        return convention;
    }

    /** The active plugins, which stay until the result is closed. */
    public Hooks hooks() {
        return plugins == null ? Hooks.NONE : plugins.acquire();
    }

    /** Takes the format of an input, or refuses it. Returns the platforms that serve it. Needs the link lock. */
    public List<Platform> fix(String wanted, Origin input) {
        if (name.isEmpty()) {
            if (platforms.links(wanted)) {
                adopt(platforms.linking(wanted, input), input);
            }
            name = wanted;
        } else if (!wanted.equals(name)) {
            throw input.error(Problem.Kind.UNSUPPORTED, "is " + wanted + ", but library " + library + " is " + name);
        }
        return platforms.serving(name);
    }

    private void adopt(ObjectPlatform platform, Origin input) {
        if (calledUpEarly && platform.convention() != null) {
            throw input.error(
                    Problem.Kind.UNSUPPORTED,
                    "is " + platform.format() + ", but library " + library
                            + " has made an upcall in the host's calling convention",
                    "hint: add an input before the first upcall, or create the library with LibraryOption.formatOf");
        }
        convention = Objects.requireNonNullElse(platform.convention(), convention);
        fixedPlatform = platform;
    }

    /** The format of a file; empty if it has none that can be linked, or cannot be read. */
    public String formatOf(Path file) {
        String format = reader.objectFormatOf(file);
        return platforms.links(format) ? format : "";
    }

    /** Has plugins transform what was read, and its platform say what that means in this library. */
    public Definitions adapt(Definitions original, Origin origin) {
        if (original instanceof Intermediate) {
            reader.prepareCompiler();
        }
        Definitions read;
        try (Hooks hooks = hooks()) {
            read = Transforms.apply(hooks, reader, original, origin);
        }
        return adaptUntransformed(read, origin);
    }

    public Definitions adaptUntransformed(Definitions read, Origin origin) {
        ObjectPlatform fixed = fixedPlatform;
        ObjectPlatform platform =
                fixed != null && read.format().equals(name) ? fixed : platforms.linking(read.format(), origin);
        return platform.adapt(read, origin, settings);
    }
}
