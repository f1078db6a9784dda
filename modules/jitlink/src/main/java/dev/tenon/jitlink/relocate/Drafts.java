package dev.tenon.jitlink.relocate;

import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.core.link.SecondCore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first step of writing a large part's objects, on two cores. It changes nothing that objects share, and the second
 * step is taken in order, so the result is the same as with one core.
 */
final class Drafts extends SecondCore.Loop {

    private final PartLink link;
private final FormatRules rules;
    private final LinkErrors errors;
    private final @Nullable Draft[] drafts;

    /** An object that has been copied: the relocations that are left, and the values of its symbols. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Draft(List<Site> left, long[] values) {
        /** Of an object that needs no second step. */
        static final Draft FINISHED = new Draft(List.of(), new long[0]);
    }

    private Drafts(PartLink link, FormatRules rules, LinkErrors errors) {
        super(link.objects.size());
        this.link = link;
this.rules = rules;
        this.errors = errors;
        drafts = new Draft[link.objects.size()];
    }

    /** By object; null for one that is yet to be drafted. So are all of a program's, since they share their constants. */
    static @Nullable Draft[] of(PartLink link, FormatRules rules, LinkErrors errors) {

        if (!link.isLarge() || link.context.policy().mergesConstants()) {
            return new Draft[link.objects.size()];
        }
        Drafts both = new Drafts(link, rules, errors);
        both.runOnBothCores();
        return both.drafts;
    }

    @Override
    protected void work() {
        SectionWriter writer = new SectionWriter(link, rules, errors);
        for (int i; (i = nextItem()) >= 0; ) {
            drafts[i] = writer.draft(link.objects.get(i), true);
        }
    }
}
