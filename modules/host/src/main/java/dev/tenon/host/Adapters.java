package dev.tenon.host;

import dev.tenon.core.Library;
import dev.tenon.core.link.ObjectPlatform.Supply;
import org.jspecify.annotations.Nullable;

/** The functions in C that stand in for another system's runtime. Their archive is read when one is first asked for. */
public final class Adapters {
    private final HostRuntime runtime;
    private final String system;
    private final String archive;
    private @Nullable Library library;

    public Adapters(HostRuntime runtime, String system, String archive) {
        this.runtime = runtime;
        this.system = system;
        this.archive = archive;
    }

    /** The adapter of this name, if there is one. */
    public @Nullable Supply find(String adapter) {
        runtime.session.linkLock().lock();
        try {
            return runtime.session.offers(library(), adapter) ? new Supply(0, library(), adapter) : null;
        } finally {
            runtime.session.linkLock().unlock();
        }
    }

    public Library library() {
        runtime.session.linkLock().lock();
        try {
            if (library == null) {
                Library created = runtime.newLibrary();
                created.add("<tenon's adapters for " + system + ">", runtime.host.adapters(archive));
                library = created;
            }
            return library;
        } finally {
            runtime.session.linkLock().unlock();
        }
    }
}
