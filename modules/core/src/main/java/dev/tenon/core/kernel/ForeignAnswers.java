package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What lookups from outside the session said during one link. They are anyone's code, and may link in their turn, so
 * their questions are gathered under the link lock and asked without it.
 */
final class ForeignAnswers {
    private @Nullable Map<SymbolLookup, Asked> byLookup;
    private boolean open;

    private static final class Asked {
        final Set<String> questions = new LinkedHashSet<>();
        final Map<String, Optional<MemorySegment>> answers = new HashMap<>();
    }

    /** The answer; or null, if the question has yet to be asked. */
    @SuppressWarnings("NullableOptional")
    @Nullable
    Optional<MemorySegment> answer(SymbolLookup lookup, String name) {
        byLookup = byLookup == null ? new IdentityHashMap<>() : byLookup;
        Asked asked = byLookup.computeIfAbsent(lookup, _ -> new Asked());
        Optional<MemorySegment> answer = asked.answers.get(name);
        if (answer == null) {
            asked.questions.add(name);
            open = true;
        }
        return answer;
    }

    boolean hasQuestions() {
        return open;
    }

    static Optional<MemorySegment> ask(SymbolLookup lookup, String name) {
        try {
            return lookup.find(name);
        } catch (LinkException e) {
            throw e;
        } catch (RuntimeException e) {
            String message = "a symbol lookup that was asked for '" + name + "' threw " + e;
            throw new LinkException(List.of(Origin.NONE.problem(Problem.Kind.UNIT_FAILED, name, message)), e);
        }
    }

    void ask() {
        if (byLookup == null) {
            return;
        }
        byLookup.forEach((lookup, asked) -> {
            for (String name : asked.questions) {
                asked.answers.put(name, ask(lookup, name));
            }
            asked.questions.clear();
        });
        open = false;
    }
}
