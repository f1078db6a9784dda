package dev.tenon.plugins;

import dev.tenon.core.PluginSource;
import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Host;
import dev.tenon.core.spi.Plugin;
import dev.tenon.host.NativeHost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One session's active plugins. */
public final class Registry implements Extensions {
    private final ReentrantLock loading = new ReentrantLock();
    private final Map<String, Integer> ids = new HashMap<>();
    private @Nullable Host host;
    private boolean ownsProcess;

    // Guarded by this. The plugins are in the order in which they run, and the map is replaced rather than changed.
    private Map<String, Installed> active = Map.of();
    private boolean closed;

    private volatile Snapshot snapshot = new Snapshot(List.of(), Hooks.NONE);

    private record Snapshot(List<Installed> owners, Hooks hooks) {}

    /** For the service loader. */
    public Registry() {}

    @Override
    public void open(Host opened, boolean owner) {
        host = opened;
        ownsProcess = owner;
    }

    boolean ownsProcess() {
        return ownsProcess;
    }

    NativeHost host() {
        return (NativeHost) Objects.requireNonNull(host);
    }

    int idOf(String name) {
        synchronized (ids) {
            ids.putIfAbsent(Objects.requireNonNull(name), ids.size() + 1);
            return Objects.requireNonNull(ids.get(name));
        }
    }

    @Override
    public Hooks acquire() {
        while (true) {
            Snapshot now = snapshot;
            int held = 0;
            while (held < now.owners().size() && now.owners().get(held).tryHold()) {
                held++;
            }
            if (held == now.owners().size()) {
                return now.hooks();
            }
            // One has gone, so there is a newer snapshot.
            releaseAll(now.owners().subList(0, held));
        }
    }

    @Override
    public List<Entry> list() {
        Map<String, Installed> now = active();
        List<Entry> entries = new ArrayList<>();
        for (Installed plugin : now.values()) {
            entries.add(new Entry(plugin.id(), plugin.origin, true));
        }
        for (String id : BuiltIns.byId().keySet()) {
            if (!now.containsKey(id)) {
                entries.add(new Entry(id, BuiltIns.ORIGIN, false));
            }
        }
        return List.copyOf(entries);
    }

    @Override
    public void loadWithAutomatic(PluginSource... sources) {
        load(sources, BuiltIns.automatic());
    }

    @Override
    public List<String> load(PluginSource... sources) {
        return load(sources, List.of());
    }

    private List<String> load(PluginSource[] sources, List<Plugin> automatic) {
        if (loading.isHeldByCurrentThread()) {
            throw new IllegalStateException("a plugin cannot load another while it is installed; it can require one");
        }
        loading.lock();
        try {
            checkOpen();
            return sources.length == 0 && automatic.isEmpty() ? List.of() : new Load(this).run(sources, automatic);
        } finally {
            loading.unlock();
        }
    }

    synchronized Map<String, Installed> active() {
        return active;
    }

    /** Takes over the one hold that each of these has, unless it throws. Plugins may have left since the load began. */
    synchronized void activate(List<Installed> installed) {
        checkOpen();
        Map<String, Installed> all = new HashMap<>(active);
        for (Installed plugin : installed) {
            all.put(plugin.id(), plugin);
        }
        publish(all);
    }

    @Override
    public CompletableFuture<Void> unload(String id) {
        Installed leaving;
        synchronized (this) {
            Map<String, Installed> rest = new HashMap<>(active);
            leaving = rest.remove(Objects.requireNonNull(id));
            if (leaving == null) {
                throw new IllegalArgumentException("no plugin '" + id + "' is active");
            }
            for (Installed other : active.values()) {
                if (other.manifest.requires().contains(id)) {
                    throw new IllegalStateException(
                            "cannot unload plugin '" + id + "': plugin '" + other.id() + "' requires it");
                }
            }
            publish(rest);
        }
        CompletableFuture<Void> gone = leaving.whenGone();
        leaving.release();
        return gone;
    }

    @Override
    public void close() {
        List<Installed> leaving;
        synchronized (this) {
            closed = true;
            leaving = snapshot.owners();
            active = Map.of();
            snapshot = new Snapshot(List.of(), Hooks.NONE);
        }
        releaseAll(leaving);
    }

    private void publish(Map<String, Installed> plugins) {
        List<Manifest> manifests = new ArrayList<>();
        for (Installed plugin : plugins.values()) {
            manifests.add(plugin.manifest);
        }
        Map<String, Installed> ordered = new LinkedHashMap<>();
        for (String id : PluginOrder.of(manifests)) {
            ordered.put(id, Objects.requireNonNull(plugins.get(id)));
        }
        List<Installed> owners = List.copyOf(ordered.values());
        snapshot = new Snapshot(owners, Registrations.gather(owners));
        active = ordered;
    }

    private synchronized void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the session is closed");
        }
    }

    static void releaseAll(List<Installed> plugins) {
        for (int i = plugins.size() - 1; i >= 0; i--) {
            plugins.get(i).release();
        }
    }
}
