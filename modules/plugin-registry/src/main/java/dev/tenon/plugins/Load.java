package dev.tenon.plugins;

import dev.tenon.core.PluginSource;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.PluginRequest;
import dev.tenon.core.spi.Plugin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;

/** One call to load plugins: all become active, or none does and nothing of them is left. */
final class Load {
    private final Registry registry;
    /** The plugins that were active when the load began, and those that it has installed. */
    private final Map<String, Installed> present;

    private final Map<String, Candidate> candidates = new LinkedHashMap<>();
    private final Set<String> named = new LinkedHashSet<>();
    private final List<PluginCode> opened = new ArrayList<>();
    private final List<Installed> installed = new ArrayList<>();

    Load(Registry registry) {
        this.registry = registry;
        present = new HashMap<>(registry.active());
    }

    /** Returns the ids of the sources' plugins. */
    List<String> run(PluginSource[] sources, List<Plugin> automatic) {
        try {
            for (PluginSource source : sources) {
                open((PluginRequest) source);
            }
            List<String> ids = List.copyOf(named);
            for (Plugin plugin : automatic) {
                offerBuiltIn(plugin, "");
            }
            addRequiredBuiltIns();
            for (String id : order()) { // No plugin is installed until it is known that all fit.
                Candidate candidate = candidates.get(id);
                if (candidate != null) {
                    install(candidate);
                }
            }
            registry.activate(installed);
            return ids;
        } catch (RuntimeException | Error e) {
            Registry.releaseAll(installed);
            throw e;
        } finally {
            releaseCode();
        }
    }

    private void open(PluginRequest request) {
        PluginRequest.Target target = request.target();
        if (target instanceof PluginRequest.Instance(Plugin plugin)) {
            offer(PluginCode.resident(plugin), "instance", Origin.NONE, request.argument());
        } else if (target instanceof PluginRequest.BuiltIn(String id)) {
            offerBuiltIn(builtIn(id), request.argument());
        } else if (target instanceof PluginRequest.File file) {
            String name = file.path().toString();
            offer(PluginFiles.open(file.path(), registry.host()), name, Origin.of(name), request.argument());
        }
    }

    private static Plugin builtIn(String id) {
        SortedMap<String, Plugin> all = BuiltIns.byId();
        Plugin plugin = all.get(id);
        if (plugin == null) {
            throw Failures.of(
                    Origin.NONE,
                    "no plugin '" + id + "' is built in",
                    all.isEmpty() ? "none is" : "these are: " + String.join(", ", all.keySet()));
        }
        return plugin;
    }

    private void offerBuiltIn(Plugin plugin, String argument) {
        offer(PluginCode.resident(plugin), BuiltIns.ORIGIN, Origin.NONE, argument);
    }

    private void offer(PluginCode code, String origin, Origin place, String argument) {
        opened.add(code);
        for (Plugin plugin : code.plugins()) {
            Manifest manifest = Manifest.of(plugin, place);
            String id = manifest.id();
            named.add(id);
            Installed active = present.get(id);
            Candidate earlier = candidates.get(id);
            String standing = active != null ? active.argument : earlier != null ? earlier.argument() : null;
            if (standing == null) {
                candidates.put(id, new Candidate(plugin, manifest, code, origin, place, argument));
            } else if (!argument.isEmpty() && !argument.equals(standing)) {
                String has = standing.isEmpty() ? "no argument" : "the argument '" + standing + "'";
                throw Failures.of(
                        place, "plugin '" + id + "' cannot take '" + argument + "': it is loaded already, with " + has);
            }
        }
    }

    private void addRequiredBuiltIns() {
        for (int i = 0; i < candidates.size(); i++) {
            for (String id : List.copyOf(candidates.values()).get(i).manifest().requires()) {
                Plugin plugin = present.containsKey(id) || candidates.containsKey(id)
                        ? null
                        : BuiltIns.byId().get(id);
                if (plugin != null) {
                    offerBuiltIn(plugin, "");
                }
            }
        }
    }

    private List<String> order() {
        List<Manifest> manifests = new ArrayList<>();
        for (Installed plugin : present.values()) {
            manifests.add(plugin.manifest);
        }
        for (Candidate candidate : candidates.values()) {
            manifests.add(candidate.manifest());
        }
        return PluginOrder.of(manifests);
    }

    private void install(Candidate candidate) {
        Installed plugin = new Installed(candidate, registry);
        installed.add(plugin);
        present.put(plugin.id(), plugin);
        for (String id : plugin.manifest.requires()) {
            if (!plugin.tryToKeep(Objects.requireNonNull(present.get(id)))) {
                throw PluginOrder.missing(plugin.id(), id);
            }
        }
        Registrations registrations = plugin.registrations();
        try {
            candidate.plugin().install(registrations);
        } catch (Throwable thrown) {
            throw Failures.of(candidate.place(), "plugin '" + plugin.id() + "' could not be installed", thrown);
        } finally {
            registrations.seal();
        }
    }

    /** Each plugin that was installed has a share of its code by now. */
    private void releaseCode() {
        for (PluginCode code : opened) {
            try {
                code.release();
            } catch (Exception e) {
                Failures.report(Failures.of(Origin.NONE, "cannot unload a plugin's code", e));
            }
        }
    }
}
