package dev.tenon.jitlink.machine;

import dev.tenon.jitlink.memory.Islands;
import java.util.HashMap;
import java.util.Map;

/** The small, fixed pieces of code that one part's link adds. Each method returns a stub's address. */
public abstract class Stubs {
    protected final Islands islands;

    private final Map<Long, Long> jumps = new HashMap<>();
    private long secondWordLoader;

    protected Stubs(Islands islands) {
        this.islands = islands;
    }

    /** A stub that reaches any address. */
    public final long jumpTo(long target) {
        Long known = jumps.get(target);
        if (known == null) {
            known = jumpThrough(islands.slotHolding(target));
            jumps.put(target, known);
        }
        return known;
    }

    /** The resolver of a TLS descriptor whose second word is the answer. */
    public final long loadSecondWord() {
        secondWordLoader = secondWordLoader == 0 ? newSecondWordLoader() : secondWordLoader;
        return secondWordLoader;
    }

    public abstract long jumpThrough(long slot);

    /** A stub for a function of at most three arguments, which passes a constant as the fourth, as Linux does. */
    public abstract long withFourthArgument(long target, long argument);

    protected abstract long newSecondWordLoader();
}
