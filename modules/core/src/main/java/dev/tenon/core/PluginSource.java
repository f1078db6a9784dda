package dev.tenon.core;

import dev.tenon.core.link.PluginRequest;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Where {@link Plugins} come from. A source is immutable, and only a description: nothing is read, and nothing fails,
 * until it is loaded.
 */
public sealed interface PluginSource permits PluginRequest {
    /** This very object. */
    static PluginSource of(Plugin plugin) {
        return new PluginRequest(new PluginRequest.Instance(Objects.requireNonNull(plugin)), "");
    }

    /** A new instance of the plugin with this id, of those that {@link java.util.ServiceLoader} finds beside Tenon. */
    static PluginSource builtIn(String id) {
        return new PluginRequest(new PluginRequest.BuiltIn(Objects.requireNonNull(id)), "");
    }

    /**
     * The plugins that a jar or a folder of jars provides, in a module layer of their own; or the one that an object,
     * archive or shared library defines with {@code tenon_plugin.h}, in a namespace of its own.
     */
    static PluginSource file(Path file) {
        return new PluginRequest(new PluginRequest.File(Objects.requireNonNull(file)), "");
    }

    /** The same source, with an {@linkplain PluginContext#argument argument} for each of its plugins. */
    PluginSource withArgument(String argument);
}
