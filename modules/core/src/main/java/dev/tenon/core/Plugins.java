package dev.tenon.core;

import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.NoRegistry;
import dev.tenon.core.spi.Plugin;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A session's plugins. They run in the order that they ask for and otherwise in that of their ids, however and whenever
 * they were loaded. Without the artifact {@code dev.tenon:tenon-plugin-registry} there are none.
 *
 * <p>Any thread may call any method, also while links are under way.
 */
public sealed interface Plugins permits Extensions, NoRegistry {
    /** The active plugins in the order in which they run, and then the built-in ones that are not active. */
    List<Entry> list();

    /**
     * Activates these plugins, and the built-in ones that they require: all or none. They take part in the links that
     * begin afterwards. One whose id is active already, or comes earlier in this call, is passed over.
     *
     * @return their ids
     * @throws LinkException if one cannot be read or installed, is for another version of the API, or lacks a plugin
     *     that it requires; or if no order satisfies them all
     * @throws IllegalStateException if the session is closed, or a plugin calls this while it is being installed
     */
    List<String> load(PluginSource... sources);

    /**
     * Takes a plugin out of the links that begin afterwards, and waits for nothing. Its cleanups run, and its code goes,
     * once its callbacks have returned and what it left in linked code has been freed.
     *
     * @return completed at that moment, with a {@link LinkException} if a cleanup threw. That may be under the
     *     session's link lock, so a stage that uses the session must be asynchronous.
     * @throws IllegalArgumentException if no active plugin has this id
     * @throws IllegalStateException if another active plugin requires it
     */
    CompletableFuture<Void> unload(String id);

    /**
     * One plugin.
     *
     * @param id its {@linkplain Plugin#id id}
     * @param origin {@code built-in}, {@code instance}, or the file that it was loaded from
     * @param active whether it takes part in links
     */
    record Entry(String id, String origin, boolean active) {}
}
