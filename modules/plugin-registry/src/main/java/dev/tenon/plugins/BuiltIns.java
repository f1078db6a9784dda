package dev.tenon.plugins;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Plugin;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;

/** The plugins beside Tenon: in the image, or on the module or class path. Each call makes new instances. */
final class BuiltIns {
    static final String ORIGIN = "built-in";

    private BuiltIns() {}

    static SortedMap<String, Plugin> byId() {
        SortedMap<String, Plugin> found = new TreeMap<>();
        try {
            ServiceLoader<Plugin> providers = Loaders.hasOnlyModules()
                    ? ServiceLoader.load(ModuleLayer.boot(), Plugin.class)
                    : ServiceLoader.load(Plugin.class, Plugin.class.getClassLoader());
            for (Plugin plugin : providers) {
                found.putIfAbsent(plugin.id(), plugin);
            }
        } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
            throw broken(e);
        }
        return found;
    }

    static List<Plugin> automatic() {
        List<Plugin> automatic = new ArrayList<>();
        for (Plugin plugin : byId().values()) {
            try {
                if (plugin.isAutomatic()) {
                    automatic.add(plugin);
                }
            } catch (LinkageError | RuntimeException e) {
                throw broken(e);
            }
        }
        return automatic;
    }

    private static LinkException broken(Throwable cause) {
        return Failures.of(Origin.NONE, "cannot load the built-in plugins", cause);
    }
}
