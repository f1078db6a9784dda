package dev.tenon.core.symbols;

import dev.tenon.core.input.HostConvention;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.input.Platforms;
import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.core.support.Journal;
import dev.tenon.core.support.LinkLock;
import dev.tenon.core.support.Progress;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What every layer shares of one session: its services, its locks and its libraries. */
public final class SessionCore {
    public final Platforms platforms;
    public final Host host;
    public final HostConvention hostConvention;
    public final InputReader reader;
    public final @Nullable Extensions plugins;
    public final LinkLock lock = new LinkLock();
    public final Progress progress = new Progress();

    // Guarded by the link lock.
    public final Set<Namespace> libraries = new LinkedHashSet<>();
    /** The units that join any library. */
    public final Journal<LinkUnit> arrivals = new Journal<>();

    private final @Nullable Program program;
    private volatile long inputsVersion;

    public SessionCore(
            Platforms platforms, InputReader reader, @Nullable Extensions plugins, @Nullable Program program) {
        this.platforms = platforms;
        this.reader = reader;
        this.plugins = plugins;
        this.program = program;
        host = platforms.host();
        hostConvention = new HostConvention(host);
    }

    /** Changes whenever inputs come or go, which is when a link that has failed may succeed. */
    public long inputsVersion() {
        return inputsVersion;
    }

    /** Needs the link lock. */
    public void inputsChanged() {
        inputsVersion = lock.nextSerial();
    }

    /** The program that owns the process, or null if the session is a guest in it. */
    public @Nullable Program program() {
        return program;
    }

    /** The active plugins, which stay until the result is closed. */
    public Hooks hooks() {
        return plugins == null ? Hooks.NONE : plugins.acquire();
    }
}
