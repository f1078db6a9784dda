package dev.tenon.host;

import dev.tenon.core.Library;
import dev.tenon.core.link.ObjectPlatform.Supply;
import org.jspecify.annotations.Nullable;

/** An archive of Tenon's own C code, such as what stands in for another system's runtime. It is read on first use. */
public final class RuntimeArchive {
    private final HostRuntime runtime;
    private final String name;
    private final String archive;
    private @Nullable Library library;
    private volatile boolean filled;

    /** The name is what messages call the archive. */
    public RuntimeArchive(HostRuntime runtime, String name, String archive) {
        this.runtime = runtime;
        this.name = name;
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

    /** The library that holds the archive. If setting it up fails, the next call goes on where this one stopped. */
    public Library library() {
        runtime.session.linkLock().lock();
        try {
            library = library == null ? runtime.newLibrary() : library;
            if (!filled) {
                library.add(name, runtime.host.adapters(archive));
                filled = true;
            }
            return library;
        } finally {
            runtime.session.linkLock().unlock();
        }
    }

    public boolean isIn(Library candidate) {
        return filled && candidate.equals(library);
    }
}
