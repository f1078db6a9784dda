package dev.tenon.plugins;

import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Hooks.Hook;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.DefinitionGenerator;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.Transform;
import dev.tenon.host.HostContext;
import dev.tenon.host.NativeHost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What one plugin registers while it is installed. Once sealed it does not change, and is read with no lock. */
final class Registrations implements HostContext {
    private final Installed owner;
    private final Registry registry;
    private final List<String> passNames = new ArrayList<>();
    private final List<Hooks.Pass> passes = new ArrayList<>();
    private final List<Hook<DefinitionGenerator>> generators = new ArrayList<>();
    private final List<Hook<Transform>> objectTransforms = new ArrayList<>();
    private final List<Hook<Transform>> irTransforms = new ArrayList<>();
    private final List<Hook<LinkListener>> listeners = new ArrayList<>();
    private final List<AutoCloseable> cleanups = new ArrayList<>();
    private final List<Installed> kept = new ArrayList<>();
    private boolean sealed;

    Registrations(Installed owner, Registry registry) {
        this.owner = owner;
        this.registry = registry;
    }

    /** The callbacks of these plugins, in their order. Two passes of one name are a {@code LinkException}. */
    static Hooks gather(List<Installed> plugins) {
        if (plugins.isEmpty()) {
            return Hooks.NONE;
        }
        checkPassNames(plugins);
        List<Hooks.Pass> passes = new ArrayList<>();
        List<Hook<DefinitionGenerator>> generators = new ArrayList<>();
        List<Hook<Transform>> objectTransforms = new ArrayList<>();
        List<Hook<Transform>> irTransforms = new ArrayList<>();
        List<Hook<LinkListener>> listeners = new ArrayList<>();
        for (Installed plugin : plugins) {
            Registrations own = plugin.registrations();
            passes.addAll(own.passes);
            generators.addAll(own.generators);
            objectTransforms.addAll(own.objectTransforms);
            irTransforms.addAll(own.irTransforms);
            listeners.addAll(own.listeners);
        }
        return new Hooks(
                List.copyOf(plugins),
                List.copyOf(passes),
                List.copyOf(generators),
                List.copyOf(objectTransforms),
                List.copyOf(irTransforms),
                List.copyOf(listeners));
    }

    private static void checkPassNames(List<Installed> plugins) {
        Map<String, String> owners = new HashMap<>();
        for (Installed plugin : plugins) {
            for (String name : plugin.registrations().passNames) {
                String first = owners.putIfAbsent(name, plugin.id());
                if (first != null) {
                    throw Failures.of(
                            Origin.NONE,
                            "two passes are named '" + name + "': one of plugin '" + first + "' and one of plugin '"
                                    + plugin.id() + "'");
                }
            }
        }
    }

    synchronized void seal() {
        sealed = true;
    }

    List<AutoCloseable> cleanups() {
        return cleanups;
    }

    void keep(Installed required) {
        add(kept, required);
    }

    /** The plugins on which this one has a hold. */
    List<Installed> kept() {
        return kept;
    }

    @Override
    public NativeHost host() {
        return registry.host();
    }

    @Override
    public String argument() {
        return owner.argument;
    }

    @Override
    public boolean ownsProcess() {
        return registry.ownsProcess();
    }

    @Override
    public int idOf(String name) {
        return registry.idOf(name);
    }

    @Override
    public synchronized void addPass(String name, LinkPass.Stage stage, LinkPass pass) {
        add(passes, new Hooks.Pass(owner, idOf(name), Objects.requireNonNull(stage), Objects.requireNonNull(pass)));
        passNames.add(name);
    }

    @Override
    public void addGenerator(DefinitionGenerator generator) {
        addHook(generators, generator);
    }

    @Override
    public void addObjectTransform(Transform transform) {
        addHook(objectTransforms, transform);
    }

    @Override
    public void addIrTransform(Transform transform) {
        addHook(irTransforms, transform);
    }

    @Override
    public void addListener(LinkListener listener) {
        addHook(listeners, listener);
    }

    @Override
    public void addCleanup(AutoCloseable cleanup) {
        add(cleanups, Objects.requireNonNull(cleanup));
    }

    private <T> void addHook(List<Hook<T>> hooks, T callback) {
        add(hooks, new Hook<>(owner, Objects.requireNonNull(callback)));
    }

    private synchronized <T> void add(List<T> list, T registration) {
        if (sealed) {
            throw new IllegalStateException("plugin '" + owner.id() + "' can register only while it is installed");
        }
        list.add(registration);
    }
}
