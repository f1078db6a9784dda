package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Unit;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.DefinitionGenerator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Asks plugins' generators for the names that one request finds missing, each once. No lock is held. */
final class Generation implements Linking.Errand {
    private final List<Hooks.Hook<DefinitionGenerator>> generators;
    private final Map<SessionLibrary, Set<String>> asked = new HashMap<>(0);
    private final List<Missing> open = new ArrayList<>(0);
    private final List<Unit> added = new ArrayList<>(0);

    record Missing(SessionLibrary library, String name) {}

    Generation(Hooks hooks) {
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
    public void run(long generation) {
        while (!open.isEmpty()) {
            Missing one = open.removeFirst();
            generate(one.library(), one.name());
        }
    }

    void generate(SessionLibrary library, String name) {
        for (int i = 0; i < generators.size() && !library.has(name); i++) {
            Hooks.Owner owner = generators.get(i).owner();
            Optional<DefinitionGenerator.Definition> definition;
            try {
                definition = Objects.requireNonNull(generators.get(i).callback().generate(library, name));
            } catch (Throwable thrown) {
                throw owner.failure(Origin.of(library.name()), thrown);
            }
            if (definition.isPresent()) {
                add(library, name, definition.get(), owner);
                return;
            }
        }
    }

    private void add(
            SessionLibrary library, String name, DefinitionGenerator.Definition definition, Hooks.Owner owner) {
        String inputName = "<" + name + " from plugin " + owner.id() + ">";
        try {
            Unit unit = definition instanceof DefinitionGenerator.Code code
                    ? library.add(inputName, code.bytes())
                    : library.append(
                            inputName,
                            Synthetic.addresses(Map.of(name, ((DefinitionGenerator.Address) definition).address())));
            ((AddedInput) unit).hold(owner);
            added.add(unit);
        } catch (IllegalArgumentException unfit) {
            throw owner.failure(Origin.of(library.name()), unfit);
        } catch (LinkException conflict) {
            // Another thread may have asked for the same name.
            if (!library.has(name)) {
                throw conflict;
            }
        }
    }

    /** Takes out what was generated for a request that has failed. */
    void takeBack() {
        for (Unit unit : added.reversed()) {
            if (!((AddedInput) unit).hasLinkedUnits()) {
                try {
                    unit.close();
                } catch (IllegalStateException nowInUse) {
                    // By another thread's link.
                }
            }
        }
    }
}
