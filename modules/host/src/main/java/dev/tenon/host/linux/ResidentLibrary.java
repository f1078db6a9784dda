package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.Arrival;
import dev.tenon.host.Arrival.Trait;
import dev.tenon.host.Executor;
import dev.tenon.host.NativeMemory;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tenon's one reference to a loaded library, for all sessions. When its last user has let go, it is unloaded as soon as
 * no thread can call into it any more, and then lets go of the libraries that it needs. Its state is guarded by the
 * process's loader lock.
 */
final class ResidentLibrary {
    private static final int RTLD_DI_TLS_MODID = 9;
    private static final long INQUIRY_NANOS = 10_000_000;

    final DlHandle library;
    final String name;
    final List<ResidentLibrary> needs = new ArrayList<>(0);

    /** Null if the library was there before Tenon asked for it. */
    final @Nullable Arrival arrival;

    final AddressRange extent;

    private final LinuxProcess process;
    private final long[] cleanups = {UnloadCleanups.NONE, UnloadCleanups.NONE, UnloadCleanups.NONE};
    private @Nullable AnonymousFile file;
    private int users;
    private boolean isBeingReleased;
    private boolean spent;
    private boolean stopped;
    private volatile boolean hasGone;

    /** When to ask again whether others still use it. Every close would, and it takes several calls of the loader. */
    private long nextInquiry = System.nanoTime();

    ResidentLibrary(DlHandle library, String name, @Nullable Arrival arrival) {
        this.library = library;
        process = library.process();
        this.name = name;
        this.arrival = arrival;
        long bias = LinkMap.bias(process, library.handle());
        extent = arrival == null
                ? new AddressRange(0, 0)
                : new AddressRange(
                        arrival.extent().start() + bias, arrival.extent().end() + bias);
        ThreadRegistry registry = RegistryUsers.in(process).ifLoaded();
        if (registry != null && isWatched() && !isPermanent()) {
            registry.awaitOnUnload(extent.start(), extent.end(), cleanups);
        }
        if (isWatched() && isPermanent()) {
            UnloadCleanups.cancel(library.cleanup());
        }
        RegistryUsers.in(process).addUser();
    }

    /** Has a file closed when the library goes. */
    void keepOpen(AnonymousFile open) {
        file = open;
    }

    private boolean has(Trait trait) {
        return arrival != null && arrival.has(trait);
    }

    /** Whether its threads, keys and destructors are in the registry, where the system's loader knows nothing of them. */
    private boolean isWatched() {
        return arrival != null && !arrival.threadFunctions().isEmpty();
    }

    /** Anything in the process may come to use one of the system's libraries, and would unload it under its threads. */
    private boolean isPermanent() {
        return has(Trait.PERMANENT) || (isWatched() && !has(Trait.OWN));
    }

    /** Whether it has begun to stop, so that no one else may use it. */
    boolean isSpent() {
        return spent;
    }

    void acquire() {
        users++;
    }

    /** No lock of Tenon's may be held, other than the link lock of a link that has failed. */
    void release(Executor executor) {
        synchronized (process.loaderLock) {
            if (--users > 0 || isBeingReleased || (isWatched() && isPermanent())) {
                return;
            }
            isBeingReleased = true;
            nextInquiry = System.nanoTime();
        }
        Release release = new Release(executor);
        executor.releaseWhen(release, release);
    }

    private final class Release implements BooleanSupplier, Runnable {
        private final Executor executor;
        private boolean isWorking;
        private boolean isDone;
        private boolean hasUnloaded;

        Release(Executor executor) {
            this.executor = executor;
        }

        /** Does what can be done now, and says whether that was all. Destructors may come back here. */
        @Override
        public boolean getAsBoolean() {
            synchronized (process.loaderLock) {
                if (isWorking || isDone) {
                    return isDone;
                } else if (users > 0) {
                    isBeingReleased = false;
                    isDone = true;
                    return true;
                }
                isWorking = true;
                try {
                    isDone = isLeftByThreads() && unload();
                    hasUnloaded = isDone;
                    return isDone;
                } finally {
                    isWorking = false;
                }
            }
        }

        @Override
        public void run() {
            while (hasUnloaded && !needs.isEmpty()) {
                needs.removeLast().release(executor);
            }
        }
    }

    /** As at a program's end, thread-locals are destroyed first. The library's destructors may then end its threads. */
    private boolean isLeftByThreads() {
        ThreadRegistry registry = RegistryUsers.in(process).ifLoaded();
        if (registry == null) {
            return true;
        } else if (isWatched() && !spent && hasOtherUsers(registry)) {
            return false;
        } else if (!registry.isInUse(extent.start(), extent.end())) {
            return true;
        } else if (!isWatched()) {
            return false;
        }
        spent = true;
        retire(registry);
        if (!stopped && !registry.hasDestructorsDue(extent.start(), extent.end())) {
            if (!registry.isInUse(extent.start(), extent.end())) {
                return true;
            }
            runDestructors();
            retire(registry);
        }
        return !registry.isInUse(extent.start(), extent.end());
    }

    private void retire(ThreadRegistry registry) {
        try (Arena arena = process.confinedArena()) {
            long module = arena.allocate(Long.BYTES, Long.BYTES).address();
            process.call(CFunction.DLINFO, library.handle(), RTLD_DI_TLS_MODID, module);
            if (arrival != null && arrival.threadLocalsSize() > 0) {
                registry.retireVariables(process.getLong(module), 0, arrival.threadLocalsSize());
            }
        }
        registry.retire(extent.start(), extent.end(), true);
        registry.runDue();
    }

    /** Runs its destructors without unloading it, once. */
    void runDestructors() {
        stopped = true;
        LibraryDestructors.run(process, library.handle());
    }

    /** Whether something other than Tenon has opened it, or needs it. */
    private boolean hasOtherUsers(ThreadRegistry registry) {
        if (System.nanoTime() - nextInquiry < 0) {
            return true;
        } else if (!isNeededByOthers(registry) && !isOpenedByOthers()) {
            return false;
        }
        nextInquiry = System.nanoTime() + INQUIRY_NANOS;
        return true;
    }

    private boolean isNeededByOthers(ThreadRegistry registry) {
        String soname = arrival == null ? "" : arrival.soname();
        try (DlHandle answer =
                registry.isNeeded(soname) ? DlHandle.tryOpen(process, soname, DlHandle.RTLD_NOLOAD) : null) {
            return answer != null && answer.handle() == library.handle();
        }
    }

    /** The loader tells that only by refusing one close too many. A synthetic DSO keeps the library meanwhile. */
    private boolean isOpenedByOthers() {
        SyntheticDsoWriter writer = new SyntheticDsoWriter();
        writer.need(name);
        SyntheticDso keeper;
        try {
            keeper = SyntheticDso.load(process, writer);
        } catch (DlHandle.Refusal | LinkException shortage) {
            return true; // It is asked again later.
        }
        try (Arena arena = process.confinedArena()) {
            long text = NativeMemory.string(arena, name);
            process.call(CFunction.DLCLOSE, library.handle());
            boolean hadAnother = (int) process.call(CFunction.DLCLOSE, library.handle()) == 0;
            for (int count = hadAnother ? 2 : 1; count > 0; count--) {
                process.call(CFunction.DLOPEN, text, DlHandle.RTLD_LAZY | DlHandle.RTLD_NOLOAD);
            }
            process.call(CFunction.DLERROR);
            return hadAnother;
        } finally {
            keeper.close();
        }
    }

    private boolean unload() {
        if (isWatched()) {
            Residents.in(process).noteLeaving(this);
        }
        Residents.in(process).remove(this);
        for (long cleanup : cleanups) {
            UnloadCleanups.cancel(cleanup);
        }
        Runnable close = new Runnable() {
            @Override
            public void run() {
                library.closeAsGuest();
            }
        };
        if (has(Trait.STATIC_TLS)) {
            StaticTls.in(process).unload(library.handle(), close);
        } else {
            close.run();
        }
        if (file != null && !isLoaded()) {
            file.close();
        }
        if (!isWatched()) {
            RegistryUsers.in(process).removeUser();
        }
        Residents.in(process).forgetThoseGone();
        return true;
    }

    /** By now the name may lead to a rebuilt file. */
    boolean isLoaded() {
        try (DlHandle resident = hasGone ? null : DlHandle.tryOpen(process, name, DlHandle.RTLD_NOLOAD)) {
            hasGone = resident == null || resident.handle() != library.handle();
            return !hasGone;
        }
    }
}
