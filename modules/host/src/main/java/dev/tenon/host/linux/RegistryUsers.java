package dev.tenon.host.linux;

import org.jspecify.annotations.Nullable;

/** Keeps a process's {@link ThreadRegistry} loaded from when it is first needed until nothing can use it. */
final class RegistryUsers {
    private final LinuxProcess process;
    private int users;
    private volatile @Nullable ThreadRegistry loaded;

    private RegistryUsers(LinuxProcess process) {
        this.process = process;
    }

    static RegistryUsers in(LinuxProcess process) {
        RegistryUsers known = process.attached(RegistryUsers.class);
        return known != null ? known : process.attach(RegistryUsers.class, new RegistryUsers(process));
    }

    /** Null if no code of this copy of Tenon can have anything to do with threads. */
    @Nullable
    ThreadRegistry ifLoaded() {
        return loaded;
    }

    /** The caller must be a {@linkplain #addUser user}. */
    ThreadRegistry load() {
        ThreadRegistry registry = loaded;
        if (registry != null) {
            return registry;
        }
        synchronized (process.loaderLock) {
            registry = loaded == null ? ThreadRegistry.open(process) : loaded;
            loaded = registry;
            return registry;
        }
    }

    /** A user is a session, or a shared library that Tenon holds. */
    synchronized void addUser() {
        users++;
    }

    /** Objects can outlast their session, and are bound to the registry without the loader's knowledge. */
    void removeUser() {
        ThreadRegistry unused = null;
        synchronized (this) {
            ThreadRegistry registry = loaded;
            if (--users == 0 && registry != null && SlabAllocator.in(process).isEmpty() && registry.isIdle()) {
                unused = registry;
                loaded = null;
            }
        }
        if (unused != null) {
            unused.close();
        }
    }
}
