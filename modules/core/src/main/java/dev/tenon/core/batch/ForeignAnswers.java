package dev.tenon.core.batch;

import dev.tenon.core.symbols.ForeignLookups;
import dev.tenon.core.symbols.LinkOrder;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What lookups from outside the session have said during one link. They are anyone's code, and may link in their turn, so
 * their questions are gathered under the link lock, and running this asks them without it.
 */
final class ForeignAnswers implements Runnable {
    private @Nullable Map<LinkOrder.Entry, Asked> byLookup;
    private boolean open;

    private static final class Asked {
        final Set<String> questions = new LinkedHashSet<>();
        final Map<String, Optional<MemorySegment>> answers = new HashMap<>();
    }

    /** The answer; or null, if the question has yet to be asked. */
    @SuppressWarnings("NullableOptional")
    @Nullable
    Optional<MemorySegment> answer(LinkOrder.Entry lookup, String name) {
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

    @Override
    public void run() {
        Objects.requireNonNull(byLookup).forEach((lookup, asked) -> {
            for (String name : asked.questions) {
                asked.answers.put(name, ForeignLookups.ask(lookup, name));
            }
            asked.questions.clear();
        });
        open = false;
    }
}
