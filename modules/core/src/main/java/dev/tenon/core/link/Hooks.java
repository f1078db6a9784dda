package dev.tenon.core.link;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.spi.DefinitionGenerator;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.Transform;
import java.util.List;

/** The callbacks of the plugins that were active at one moment, each list in the plugins' order. */
public record Hooks(
        List<Owner> owners,
        List<Pass> passes,
        List<Hook<DefinitionGenerator>> generators,
        List<Hook<Transform>> objectTransforms,
        List<Hook<Transform>> irTransforms,
        List<Hook<LinkListener>> listeners)
        implements AutoCloseable {
    public static final Hooks NONE = new Hooks(List.of(), List.of(), List.of(), List.of(), List.of(), List.of());

    /** A plugin, which stays while it is held. */
    public interface Owner {
        String id();

        /** Adds a hold. The caller has one already. */
        void hold();

        /** Ends a hold. The last may run the plugin's cleanups, and throws nothing. */
        void release();

        /** What a link fails with when one of the plugin's callbacks throws. */
        default LinkException failure(Origin place, Throwable thrown) {
            if (thrown instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            return place.error(Problem.Kind.PLUGIN_FAILED, "plugin '" + id() + "' failed: " + thrown, thrown);
        }
    }

    public record Hook<T>(Owner owner, T callback) {}

    public record Pass(Owner owner, int id, LinkPass.Stage stage, LinkPass callback) {}

    /** Ends the holds that {@link Extensions#acquire} took. */
    @Override
    public void close() {
        for (int i = owners.size() - 1; i >= 0; i--) {
            owners.get(i).release();
        }
    }
}
