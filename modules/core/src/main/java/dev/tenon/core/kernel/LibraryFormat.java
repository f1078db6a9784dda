package dev.tenon.core.kernel;

import dev.tenon.core.Problem;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A library's object format, which its first input fixes, and the platforms and the convention that come with that. */
final class LibraryFormat {
    volatile List<Platform> platforms = List.of();
    volatile CallingConvention convention;

    private final SessionLibrary library;
    private final Services services;
    private volatile String name = "";
    private volatile @Nullable ObjectPlatform fixedPlatform;

    /** Whether an upcall has been made in the host's convention for want of a format. */
    private volatile boolean calledUpEarly;

    LibraryFormat(SessionLibrary library) {
        this.library = library;
        services = library.session.services;
        convention = library.session.hostConvention;
    }

    /** The platform that links this format; the host's own until an input has fixed that. */
    ObjectPlatform platform() {
        ObjectPlatform fixed = fixedPlatform;
        return fixed != null ? fixed : services.objectPlatform(name);
    }

    boolean hasPlatform() {
        return fixedPlatform != null || services.hasObjectPlatform(name);
    }

    ObjectPlatform.CRuntime runtime() {
        return platform().runtimeOf(library);
    }

    boolean hasForeignConvention() {
        return !(convention instanceof HostConvention);
    }

    /** After this, an input with another convention is refused. */
    CallingConvention conventionForUpcall() {
        calledUpEarly |= name.isEmpty();
        return convention;
    }

    void fix(String wanted, Origin input) {
        if (wanted.isEmpty() || wanted.equals(name)) {
            return;
        }
        if (!name.isEmpty()) {
            throw input.error(Problem.Kind.UNSUPPORTED, "is " + wanted + ", but library " + library + " is " + name);
        }
        if (services.hasObjectPlatform(wanted)) {
            adopt(services.platformFor(wanted, input), input);
        }
        name = wanted;
        platforms = services.platformsOf(wanted);
        for (Platform platform : platforms) {
            platform.setUp(library, library.standardNames);
            for (LinkUnit unit : library.units.all) {
                platform.unitAdded(unit);
            }
        }
    }

    private void adopt(ObjectPlatform platform, Origin input) {
        if (calledUpEarly && platform.convention() != null) {
            throw input.error(
                    Problem.Kind.UNSUPPORTED,
                    "is " + platform.format() + ", but library " + library
                            + " has made an upcall in the host's calling convention",
                    "hint: add an input before the first upcall, or create the library with LibraryOption.formatOf");
        }
        fixedPlatform = platform;
        library.archives.follow(platform.memberOrder());
        convention = Objects.requireNonNullElse(platform.convention(), convention);
    }

    void takeFrom(Path file) {
        String wanted = library.session.reader.objectFormatOf(file);
        library.session.lock(library);
        try {
            fix(services.hasObjectPlatform(wanted) ? wanted : "", Origin.of(file.toString()));
        } finally {
            library.session.unlock();
        }
    }

    /** Has plugins transform what was read, and its platform say what that means here. */
    Definitions adapt(Definitions original, Origin origin) {
        Definitions read;
        try (Hooks hooks = library.hooks()) {
            read = Transforms.apply(hooks, library.session.reader, original, origin);
        }
        return adaptUntransformed(read, origin);
    }

    Definitions adaptUntransformed(Definitions read, Origin origin) {
        ObjectPlatform fixed = fixedPlatform;
        ObjectPlatform platform =
                fixed != null && read.format().equals(name) ? fixed : services.platformFor(read.format(), origin);
        return platform.adapt(read, origin, library.settings);
    }
}
