package dev.tenon.core.batch;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Unit;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.DefinitionGenerator;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Asks plugins' generators for the names that one request finds missing, each once. It runs with no lock held. */
public final class Generators implements Runnable {
    private final List<Hooks.Hook<DefinitionGenerator>> generators;
    private final Map<Namespace, Set<String>> asked = new HashMap<>(0);
    private final List<Missing> open = new ArrayList<>(0);
    private final List<Added> added = new ArrayList<>(0);

    record Missing(Namespace library, String name) {}

    /** What a library can do for a generator. Every {@link Library} is one. */
    public interface Recipient {
        /** Adds a definition, and keeps its plugin for as long as any of that can be called. */
        Unit addGenerated(String inputName, String name, DefinitionGenerator.Definition definition, Hooks.Owner plugin);

        /** Closes such a unit, unless some of it has been linked meanwhile. */
        void takeBackGenerated(Unit unit);
    }

    private record Added(Recipient library, Unit unit) {}

    public Generators(Hooks hooks) {
        generators = hooks.generators();
    }

    /** Takes note of the names that have not been asked for, and says whether there are any. */
    boolean wants(List<Missing> missing) {
        for (int i = 0; !generators.isEmpty() && i < missing.size(); i++) {
            Missing one = missing.get(i);
            if (!one.library().isRuntime
                    && asked.computeIfAbsent(one.library(), _ -> new HashSet<>())
                            .add(one.name())) {
                open.add(one);
            }
        }
        return !open.isEmpty();
    }

    @Override
    public void run() {
        while (!open.isEmpty()) {
            Missing one = open.removeFirst();
            generate(one.library(), one.name());
        }
    }

    public void generate(Namespace library, String name) {
        for (int i = 0; i < generators.size() && !library.has(name); i++) {
            Hooks.Owner plugin = generators.get(i).owner();
            Optional<DefinitionGenerator.Definition> definition;
            try {
                definition = Objects.requireNonNull(generators.get(i).callback().generate(library.face, name));
            } catch (Throwable thrown) {
                throw plugin.failure(Origin.of(library.name()), thrown);
            }
            if (definition.isPresent()) {
                add(library, name, definition.get(), plugin);
                return;
            }
        }
    }

    private void add(Namespace library, String name, DefinitionGenerator.Definition definition, Hooks.Owner plugin) {
        Recipient recipient = (Recipient) library.face;
        String inputName = "<" + name + " from plugin " + plugin.id() + ">";
        try {
            added.add(new Added(recipient, recipient.addGenerated(inputName, name, definition, plugin)));
        } catch (IllegalArgumentException unfit) {
            throw plugin.failure(Origin.of(library.name()), unfit);
        } catch (LinkException conflict) {
            // Another thread may have asked for the same name.
            if (!library.has(name)) {
                throw conflict;
            }
        }
    }

    /** Takes out what was generated for a request that has failed. */
    public void takeBack() {
        for (Added one : added.reversed()) {
            one.library().takeBackGenerated(one.unit());
        }
    }
}
