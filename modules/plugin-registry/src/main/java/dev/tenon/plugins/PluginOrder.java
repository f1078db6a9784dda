package dev.tenon.plugins;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Orders plugins: of those that wait for none, the one with the lowest id goes next. */
final class PluginOrder {
    /** For each plugin that has no place yet, those of them that must come before it. */
    private final SortedMap<String, SortedSet<String>> waiting = new TreeMap<>();

    private PluginOrder(Collection<Manifest> plugins) {
        for (Manifest plugin : plugins) {
            waiting.put(plugin.id(), new TreeSet<>());
        }
        for (Manifest plugin : plugins) {
            for (String required : plugin.requires()) {
                if (!waiting.containsKey(required)) {
                    throw missing(plugin.id(), required);
                }
                constrain(required, plugin.id());
            }
            for (String earlier : plugin.after()) {
                constrain(earlier, plugin.id());
            }
            for (String later : plugin.before()) {
                constrain(plugin.id(), later);
            }
        }
    }

    /** The ids in order. A missing requirement or a cycle is a {@link LinkException}. */
    static List<String> of(Collection<Manifest> plugins) {
        return new PluginOrder(plugins).sort();
    }

    static LinkException missing(String id, String required) {
        return Failures.of(
                Origin.NONE,
                "plugin '" + id + "' requires plugin '" + required + "', which is neither loaded nor built in");
    }

    private void constrain(String earlier, String later) {
        if (waiting.containsKey(earlier) && waiting.containsKey(later)) {
            awaitedBy(later).add(earlier);
        }
    }

    private SortedSet<String> awaitedBy(String id) {
        return Objects.requireNonNull(waiting.get(id));
    }

    private List<String> sort() {
        List<String> order = new ArrayList<>();
        while (!waiting.isEmpty()) {
            String next = firstFree();
            if (next == null) {
                throw cycle();
            }
            order.add(next);
            waiting.remove(next);
            for (SortedSet<String> awaited : waiting.values()) {
                awaited.remove(next);
            }
        }
        return order;
    }

    private @Nullable String firstFree() {
        for (Map.Entry<String, SortedSet<String>> plugin : waiting.entrySet()) {
            if (plugin.getValue().isEmpty()) {
                return plugin.getKey();
            }
        }
        return null;
    }

    /** Each plugin that is left waits for another, so a walk from any of them comes round. */
    private LinkException cycle() {
        List<String> walk = new ArrayList<>();
        String at = waiting.firstKey();
        while (!walk.contains(at)) {
            walk.add(at);
            at = awaitedBy(at).first();
        }
        walk.add(at);
        String chain = String.join("' after '", walk.subList(walk.indexOf(at), walk.size()));
        return Failures.of(Origin.NONE, "plugins ask for an order that is a cycle: '" + chain + "'");
    }
}
