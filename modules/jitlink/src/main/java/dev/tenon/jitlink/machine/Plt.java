package dev.tenon.jitlink.machine;

import dev.tenon.jitlink.memory.SyntheticSections;
import java.util.HashMap;
import java.util.Map;

/**
 * A part's procedure linkage table, and the other small stubs that its link adds. Each method returns a stub's address.
 */
public abstract class Plt {
    protected final SyntheticSections synthetic;

    private final Map<Long, Long> jumps = new HashMap<>();
    private long secondWordLoader;

    protected Plt(SyntheticSections synthetic) {
        this.synthetic = synthetic;
    }

    /** The stub that jumps to any address, through that address's GOT entry. */
    public final long stubFor(long target) {
        Long known = jumps.get(target);
        if (known == null) {
            known = stubThrough(synthetic.got().entryFor(target));
            jumps.put(target, known);
        }
        return known;
    }

    /** The resolver of a TLS descriptor whose second word is the answer. */
    public final long loadSecondWord() {
        secondWordLoader = secondWordLoader == 0 ? newSecondWordLoader() : secondWordLoader;
        return secondWordLoader;
    }

    public abstract long stubThrough(long slot);

    /** A stub for a function of at most three arguments, which passes a constant as the fourth, as Linux does. */
    public abstract long withFourthArgument(long target, long argument);

    protected abstract long newSecondWordLoader();
}
