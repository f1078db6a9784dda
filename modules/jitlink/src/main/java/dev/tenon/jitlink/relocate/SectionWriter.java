package dev.tenon.jitlink.relocate;

import dev.tenon.core.link.SecondCore;
import dev.tenon.jitlink.layout.CrashLogNames;
import dev.tenon.jitlink.layout.OutputSection;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.layout.SharedVariables;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.relocate.ParallelFirstPass.FirstPass;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies each live section of a part, and patches it while it is still in the cache. */
public final class SectionWriter {
    private final PartLink link;
    private final FormatRules rules;
    private final LinkErrors errors;
    private final ByteBuffer[] segments = new ByteBuffer[Layout.ZEROS];
    private final SymbolValues values;
    private final Relocator relocator;
    private final FrameIndex frames;
    private final CrashLogNames names;
    private final FarTargets farTargets;

    SectionWriter(PartLink link, FormatRules rules, LinkErrors errors) {
        this.link = link;
        this.rules = rules;
        this.errors = errors;
        for (int segment = 0; segment < segments.length; segment++) {
            segments[segment] = link.memory.bytes(segment);
        }
        RelocationContext context = RelocationContext.of(link, rules, errors);
        values = context.values();
        frames = new FrameIndex(link.memory);
        names = new CrashLogNames(link);
        farTargets = context.farTargets();
        relocator = rules.newRelocator(context);
    }

    /** Writes a part and makes it runnable, and says whether any address that it used is a placeholder. */
    public static boolean write(PartLink link, FormatRules rules, LinkErrors errors) {
        SectionWriter writer = new SectionWriter(link, rules, errors);
        link.synthetic.emptyThunkSpaces();
        writer.writeAll();
        link.memory.makeRunnable();
        return writer.values.usedPlaceholders();
    }

    /** Relocates the initial values of a part's thread-locals, and has their block made. */
    public static void writeThreadLocals(PartLink link, FormatRules rules, LinkErrors errors) {
        ByteBuffer initial = link.threadLocals.newInitialValues();
        if (initial == null) {
            return;
        }
        SectionWriter writer = new SectionWriter(link, rules, errors);
        for (PlacedObject placed : link.objects) {
            for (int section = 1; placed.object.usesThreadLocals() && section < placed.segments.length; section++) {
                if (placed.isLive(section) && placed.sections.role(section) == SectionRole.TLS_DATA) {
                    writer.writeInitialValues(placed, section, initial);
                }
            }
        }
        link.threadLocals.place(initial, writer.values.usedPlaceholders());
    }

    private void writeInitialValues(PlacedObject placed, int section, ByteBuffer out) {
        Sections sections = placed.sections;
        out.put((int) placed.offsets[section], sections.file(section), sections.offset(section), (int)
                sections.size(section));
        if (sections.hasRelocations(section)) {
            values.load(placed);
            relocator.relocate(placed, section, out);
            List<Site> deferred = relocator.takeDeferred();
            values.complete(placed, values.array(), deferred);
            for (Site site : deferred) {
                relocator.checkAndApply(site);
            }
        }
    }

    private void writeAll() {
        for (OutputSection output : link.placer.outputSections.values()) {
            // Code may walk over the padding between input sections, and one of those may be zero-fill.
            link.memory.zero(output.segment, output.start, output.end - output.start);
        }
        boolean parallel = link.isLarge() && SecondCore.isThere();
        @Nullable
        FirstPass[] results = parallel ? ParallelFirstPass.of(link, rules, errors) : new FirstPass[link.objects.size()];
        for (int i = 0; i < results.length; i++) {
            PlacedObject placed = link.objects.get(i);
            finish(placed, results[i] == null ? firstPass(placed, false) : results[i]);
        }
        frames.describeCommonSlice();
        for (OutputSection output : link.placer.outputSections.values()) {
            for (OutputSection.InputSection input : output.inputs) {
                if (input.placement().reversed()) {
                    reverseWords(input.owner(), input.section());
                }
            }
        }
    }

    /**
     * Copies an object, and applies the relocations that need nothing that the part shares. The rest are deferred.
     *
     * @param forLater whether other objects have their first pass before this one is finished
     */
    FirstPass firstPass(PlacedObject placed, boolean forLater) {
        values.load(placed);
        for (int section = 1; section < placed.segments.length; section++) {
            if (isCopied(placed, section)) {
                section = copyAndRelocate(placed, section, segments[placed.segments[section]]);
            }
        }
        names.add(placed);
        List<Site> deferred = relocator.takeDeferred();
        boolean describes = canDescribeFrames(placed, deferred);
        if (describes) {
            collectFrames(placed);
            frames.describe(placed.slice);
        }
        if (describes && deferred.isEmpty() && placed.image().record() == null) {
            return FirstPass.FINISHED;
        }
        return new FirstPass(
                deferred, forLater ? Arrays.copyOf(values.array(), placed.symbols.count()) : values.array(), describes);
    }

    /** Not while its descriptions lack a relocation, or if it may have functions in the code that objects share. */
    private boolean canDescribeFrames(PlacedObject placed, List<Site> deferred) {
        for (int i = 0; i < deferred.size(); i++) {
            if (relocator.describesFrames(placed, deferred.get(i).section())) {
                return false;
            }
        }
        return !placed.object.isEager() || link.memory.length(link.memory.commonSlice(), Layout.CODE) == 0;
    }

    private boolean isCopied(PlacedObject placed, int section) {
        int segment = placed.segments[section];
        return segment >= 0 && segment < segments.length && placed.sections.hasContents(section);
    }

    /** Takes along the plain sections that follow it both in the file and in memory, and returns the last. */
    private int copyAndRelocate(PlacedObject placed, int section, ByteBuffer out) {
        Sections sections = placed.sections;
        int at = (int) placed.offsets[section];
        int size = (int) sections.size(section);
        int last = section;
        while (last + 1 < placed.segments.length && continues(placed, section, last + 1, size)) {
            size += (int) sections.size(++last);
        }
        if (size > 0) {
            out.put(at, sections.file(section), sections.offset(section), size);
        }
        if (sections.hasRelocations(section)) {
            relocator.relocate(placed, section, out);
        }
        SectionRole role = sections.role(section);
        if (role == SectionRole.INIT_FRAGMENT || role == SectionRole.FINI_FRAGMENT) {
            link.context.machine().wrapAsFunction(out, at, at + size);
        }
        return last;
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean continues(PlacedObject placed, int first, int next, int distance) {
        Sections sections = placed.sections;
        return placed.segments[next] == Layout.CONSTANTS
                && placed.segments[first] == Layout.CONSTANTS
                && placed.offsets[next] == placed.offsets[first] + distance
                && sections.offset(next) == sections.offset(first) + distance
                && sections.file(next) == sections.file(first)
                && sections.hasContents(next)
                && !sections.hasRelocations(next);
    }

    @SuppressWarnings("ReferenceEquality")
    private void finish(PlacedObject placed, FirstPass first) {
        if (first == FirstPass.FINISHED) {
            return;
        }
        values.complete(placed, first.values(), first.deferred());
        for (Site site : first.deferred()) {
            relocator.checkAndApply(site);
        }
        if (!first.describedFrames() || farTargets.hasInstructionsToRewrite()) {
            collectFrames(placed);
            farTargets.rewriteInstructions(placed, segments[Layout.CODE], frames);
        }
        if (first.describedFrames()) {
            frames.forget();
        } else {
            frames.describe(placed.slice);
        }
        if (placed.image().record() != null && link.context.policy().unloadsUnits()) {
            placed.image().sharedVariables = SharedVariables.of(placed);
        }
    }

    private void collectFrames(PlacedObject placed) {
        for (int section = 1; section < placed.segments.length; section++) {
            if (relocator.describesFrames(placed, section) && isCopied(placed, section)) {
                relocator.describeFrames(placed, section, frames);
            }
        }
    }

    private void reverseWords(PlacedObject placed, int section) {
        ByteBuffer out = segments[placed.segments[section]];
        int low = (int) placed.offsets[section];
        for (int high = low + (int) placed.sections.size(section) - Long.BYTES; low < high; high -= Long.BYTES) {
            long word = out.getLong(low);
            out.putLong(low, out.getLong(high)).putLong(high, word);
            low += Long.BYTES;
        }
    }
}
