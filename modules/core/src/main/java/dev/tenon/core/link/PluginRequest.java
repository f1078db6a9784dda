package dev.tenon.core.link;

import dev.tenon.core.PluginSource;
import dev.tenon.core.spi.Plugin;
import java.nio.file.Path;
import java.util.Objects;

/** What a {@link PluginSource} holds. */
public record PluginRequest(Target target, String argument) implements PluginSource {
    public sealed interface Target {}

    public record Instance(Plugin plugin) implements Target {}

    public record BuiltIn(String id) implements Target {}

    public record File(Path path) implements Target {}

    @Override
    public PluginSource withArgument(String chosen) {
        return new PluginRequest(target, Objects.requireNonNull(chosen));
    }
}
