package dev.tenon.plugins;

import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Plugin;
import java.io.IOException;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A jar, or a folder of jars, as a module layer with one class loader. */
final class PluginLayer implements ModuleFinder, AutoCloseable {
    private static final String CORE = "dev.tenon.core";
    private static final Module TENON = Plugin.class.getModule();
    private static final ModuleLayer PARENT = Objects.requireNonNullElse(TENON.getLayer(), ModuleLayer.boot());

    private final Map<String, ModuleReference> modules = new TreeMap<>();
    /** A layer never closes its jars by itself. */
    private final List<ModuleReader> readers = new CopyOnWriteArrayList<>();

    private PluginLayer() {}

    static PluginCode open(Path file) {
        PluginLayer layer = new PluginLayer();
        Origin place = Origin.of(file.toString());
        List<Plugin> plugins;
        try {
            plugins = layer.instantiate(ModuleFinder.of(file).findAll());
        } catch (RuntimeException | ServiceConfigurationError | LinkageError e) {
            layer.close();
            throw Failures.of(place, "cannot load the plugin", e);
        }
        if (plugins.isEmpty()) {
            layer.close();
            throw Failures.of(
                    place,
                    "provides no plugin",
                    "hint: name its class in module-info.java or in META-INF/services/" + Plugin.class.getName());
        }
        return new PluginCode(plugins, List.of(layer));
    }

    /** A module that is beside Tenon already is not loaded again: it would have a second copy of each type. */
    private List<Plugin> instantiate(Set<ModuleReference> found) {
        Set<String> names = new HashSet<>();
        for (ModuleReference module : found) {
            String name = module.descriptor().name();
            names.add(name);
            if (!name.equals(CORE) && PARENT.findModule(name).isEmpty()) {
                modules.put(name, new Tracked(module));
            }
        }
        Configuration configuration = PARENT.configuration().resolve(this, ModuleFinder.of(), modules.keySet());
        ModuleLayer layer = PARENT.defineModulesWithOneLoader(configuration, Plugin.class.getClassLoader());
        List<Plugin> plugins = new ArrayList<>();
        for (Plugin plugin : ServiceLoader.load(layer, Plugin.class)) {
            if (names.contains(plugin.getClass().getModule().getName())) {
                plugins.add(plugin);
            }
        }
        return plugins;
    }

    /** With Tenon on the class path there is no module to require, and only an automatic module can read it. */
    private static ModuleDescriptor ableToReadTenon(ModuleDescriptor declared) {
        if (TENON.isNamed() || declared.isAutomatic()) {
            return declared;
        }
        ModuleDescriptor.Builder automatic =
                ModuleDescriptor.newAutomaticModule(declared.name()).packages(declared.packages());
        declared.provides().forEach(automatic::provides);
        return automatic.build();
    }

    @Override
    public Optional<ModuleReference> find(String name) {
        return Optional.ofNullable(modules.get(name));
    }

    @Override
    public Set<ModuleReference> findAll() {
        return Set.copyOf(modules.values());
    }

    @Override
    public void close() {
        for (ModuleReader reader : readers) {
            try {
                reader.close();
            } catch (IOException _) {
                // Nothing was written, so nothing is lost.
            }
        }
    }

    private final class Tracked extends ModuleReference {
        private final ModuleReference original;

        Tracked(ModuleReference original) {
            super(ableToReadTenon(original.descriptor()), original.location().orElse(null));
            this.original = original;
        }

        @Override
        public ModuleReader open() throws IOException {
            ModuleReader reader = original.open();
            readers.add(reader);
            return reader;
        }
    }
}
