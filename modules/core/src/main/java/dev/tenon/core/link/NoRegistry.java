package dev.tenon.core.link;

import dev.tenon.core.PluginSource;
import dev.tenon.core.Plugins;
import dev.tenon.core.Problem;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** The plugins of a session that has no {@link Extensions}. */
public enum NoRegistry implements Plugins {
    INSTANCE;

    @Override
    public List<Entry> list() {
        return List.of();
    }

    @Override
    public List<String> load(PluginSource... sources) {
        if (sources.length == 0) {
            return List.of();
        }
        throw Origin.NONE.error(
                Problem.Kind.UNSUPPORTED,
                "Tenon needs a registry to load plugins",
                "hint: add the artifact dev.tenon:tenon-plugin-registry");
    }

    @Override
    public CompletableFuture<Void> unload(String id) {
        throw new IllegalArgumentException("no plugin '" + Objects.requireNonNull(id) + "' is active");
    }
}
