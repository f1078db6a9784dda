package dev.tenon.core.spi;

/**
 * What a {@link Plugin} registers with. The plugin owns all that it registers. Only Tenon implements this.
 *
 * <p>Callbacks are added during {@link Plugin#install}, on its thread; adding one later throws {@link
 * IllegalStateException}. Any thread may call the other methods at any time.
 */
public interface PluginContext {
    /** What the plugin was loaded with, such as the {@code value} of {@code --plugin id=value}; or empty. */
    String argument();

    /**
     * Whether the session {@linkplain dev.tenon.core.Session.Builder#ownProcess owns the process}. Its program then
     * ends the process with no cleanup, and none of the JVM's shutdown hooks.
     */
    boolean ownsProcess();

    /** The one number that this name has in the session, for every plugin in Java or in C. */
    int idOf(String name);

    /** Adds a pass. Its name is its identity, which no other active pass may have. */
    void addPass(String name, LinkPass.Stage stage, LinkPass pass);

    /** Adds a source of definitions for missing names. */
    void addGenerator(DefinitionGenerator generator);

    /** Adds a transform of objects. */
    void addObjectTransform(Transform transform);

    /** Adds a transform of LLVM bitcode. */
    void addIrTransform(Transform transform);

    /** Adds a listener. */
    void addListener(LinkListener listener);

    /**
     * Adds what to do when the plugin goes: once its callbacks have returned, and before its code does. Cleanups run
     * last first, on any thread, and must not use the session. None runs if the process ends with the session open.
     */
    void addCleanup(AutoCloseable cleanup);
}
