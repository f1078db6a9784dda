package dev.tenon.jitlink.relocate;

import dev.tenon.core.link.SecondCore;
import dev.tenon.jitlink.layout.PartLink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first pass over a large part's objects, on two cores: it copies them and applies the plain relocations. It
 * changes nothing that objects share, and the second pass takes them in order, so the result is the same as with one
 * core.
 */
final class ParallelFirstPass extends SecondCore.Loop {

    private final PartLink link;
    private final FormatRules rules;
    private final LinkErrors errors;
    private final @Nullable FirstPass[] results;

    /** An object that has been copied: the relocations that are deferred, and the values of its symbols. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record FirstPass(List<Site> deferred, long[] values, boolean describedFrames) {
        /** The result for an object that needs no second pass. */
        static final FirstPass FINISHED = new FirstPass(List.of(), new long[0], true);
    }

    private ParallelFirstPass(PartLink link, FormatRules rules, LinkErrors errors) {
        super(link.objects.size());
        this.link = link;
        this.rules = rules;
        this.errors = errors;
        results = new FirstPass[link.objects.size()];
    }

    /** By object, or null where the first pass is yet to be made. */
    static @Nullable FirstPass[] of(PartLink link, FormatRules rules, LinkErrors errors) {

        ParallelFirstPass both = new ParallelFirstPass(link, rules, errors);
        both.runOnBothCores();
        return both.results;
    }

    @Override
    protected void work() {
        SectionWriter writer = new SectionWriter(link, rules, errors);
        for (int i; (i = nextItem()) >= 0; ) {
            results[i] = writer.firstPass(link.objects.get(i), true);
        }
    }
}
