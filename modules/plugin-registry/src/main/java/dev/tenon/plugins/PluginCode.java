package dev.tenon.plugins;

import dev.tenon.core.spi.Plugin;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** What one source brought into the process, which goes with the last of its plugins. It starts with one user. */
final class PluginCode {
    private final AtomicInteger users = new AtomicInteger(1);
    private final List<Plugin> plugins;
    private final List<AutoCloseable> resources;

    PluginCode(List<Plugin> plugins, List<AutoCloseable> resources) {
        this.plugins = plugins;
        this.resources = resources;
    }

    /** For a plugin whose class is not Tenon's to unload. */
    static PluginCode resident(Plugin plugin) {
        return new PluginCode(List.of(plugin), List.of());
    }

    List<Plugin> plugins() {
        return plugins;
    }

    /** Adds a user, who closes the result once. */
    AutoCloseable share() {
        users.incrementAndGet();
        return this::release;
    }

    void release() throws Exception {
        if (users.decrementAndGet() == 0) {
            for (AutoCloseable resource : resources) {
                resource.close();
            }
        }
    }
}
