package dev.tenon.spark.call;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The link of a function that all tasks of this JVM share. Spark has no message from the driver to every executor, so a
 * thread looks for the links that are no longer wanted. It runs only while there are links.
 */
public final class SharedLink {
    private static final long SWEEP_MILLIS = 250;
    private static final Map<UUID, SharedLink> ALL = new ConcurrentHashMap<>();

    /** Guarded by the class. */
    private static boolean sweeping;

    private final UUID id;
    private final List<Long> tasks = new ArrayList<>();
    private @Nullable Link link;
    private BooleanSupplier demand = () -> false;

    /** Whether it is out of {@link #ALL}. It then closes when the last task leaves. */
    private boolean withdrawn;

    private boolean hadCompanyAtCrash;

    /** The sweep must not wait for a slow link. */
    private volatile boolean linked;

    private SharedLink(UUID id) {
        this.id = id;
    }

    /** Links the function if need be, and keeps it until the task {@linkplain #leave leaves}. */
    static SharedLink join(Shipment shipment, long task) throws IOException, ClassNotFoundException {
        while (true) {
            SharedLink shared = ALL.computeIfAbsent(shipment.id(), SharedLink::new);
            if (shared.admit(shipment, task)) {
                return shared;
            }
        }
    }

    private synchronized boolean admit(Shipment shipment, long task) throws IOException, ClassNotFoundException {
        if (withdrawn) {
            return false;
        } else if (link == null) {
            try {
                link = Link.open(shipment);
            } catch (Throwable failure) {
                withdraw();
                throw failure;
            }
            demand = shipment.demandFor(link.host);
            linked = true;
            startSweeping();
        }
        tasks.add(task);
        return true;
    }

    synchronized Link link() {
        if (link == null) {
            throw new IllegalStateException("the task has not joined");
        }
        return link;
    }

    synchronized void leave(long task) {
        tasks.remove(Long.valueOf(task));
        closeIfDone();
    }

    /** Notes that the link's process has ended, and tells whether another task may have been the cause. */
    synchronized boolean crashed() {
        hadCompanyAtCrash |= tasks.stream().distinct().count() > 1;
        withdraw();
        return hadCompanyAtCrash;
    }

    /** Unloads a function from this JVM, once no task is using it. */
    public static void drop(UUID id) {
        SharedLink shared = ALL.get(id);
        if (shared != null) {
            shared.drop();
        }
    }

    private synchronized void drop() {
        withdraw();
        closeIfDone();
    }

    private void withdraw() {
        withdrawn = true;
        ALL.remove(id, this);
    }

    private void closeIfDone() {
        if (withdrawn && tasks.isEmpty() && link != null) {
            link.close();
            link = null;
        }
    }

    /** Spark ends an executor for what any thread leaves uncaught. */
    private synchronized void dropIfUnwanted() {
        try {
            if (tasks.isEmpty() && !demand.getAsBoolean()) {
                drop();
            }
        } catch (Exception e) {
            LoggerFactory.getLogger(SharedLink.class).warn("cannot unload a native function yet", e);
        }
    }

    private static synchronized void startSweeping() {
        if (!sweeping) {
            Thread sweeper = new Thread(null, SharedLink::sweep, "tenon-spark-unloader", 0, false);
            sweeper.setDaemon(true);
            sweeper.setContextClassLoader(SharedLink.class.getClassLoader());
            sweeper.start();
            sweeping = true;
        }
    }

    private static synchronized boolean keepsSweeping() {
        sweeping = !ALL.isEmpty();
        return sweeping;
    }

    private static void sweep() {
        while (keepsSweeping()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(SWEEP_MILLIS));
            for (SharedLink shared : ALL.values()) {
                if (shared.linked) {
                    shared.dropIfUnwanted();
                }
            }
        }
    }
}
