package dev.tenon.jitlink.relocate;

import dev.tenon.jitlink.layout.SharedVariables;
import dev.tenon.jitlink.layout.GatheredSection;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.relocate.Drafts.Draft;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies each live section of a part, and patches it while it is still in the cache. */
public final class SectionWriter {
    private final PartLink link;
private final FormatRules rules;
    private final LinkErrors errors;
    private final ByteBuffer[] streams = new ByteBuffer[Layout.ZEROS];
    private final SymbolValues values;
    private final Relocator relocator;
    private final FrameIndex frames;
    private final FarTargets farTargets;

    SectionWriter(PartLink link, FormatRules rules, LinkErrors errors) {
        this.link = link;
this.rules = rules;
        this.errors = errors;
        for (int stream = 0; stream < streams.length; stream++) {
            streams[stream] = link.memory.bytes(stream);
        }
        RelocationContext context = RelocationContext.of(link, rules, errors);
        values = context.values();
        frames = new FrameIndex(link.memory);
        farTargets = context.farTargets();
        relocator = rules.newRelocator(context);
    }

    /** Writes a part and makes it runnable, and says whether any address that it used is a placeholder. */
public static boolean write(PartLink link, FormatRules rules, LinkErrors errors) {
    SectionWriter writer = new SectionWriter(link, rules, errors);
    link.islands.emptyRooms();
    writer.writeAll();
    link.memory.makeRunnable();
    return writer.values.usedPlaceholders();
}

/** Relocates the initial values of a part's thread-locals, and has their block made. */
public static void writeThreadLocals(PartLink link, FormatRules rules, LinkErrors errors) {
    ByteBuffer initial = link.threadLocals.newInitialValues();
    if (initial == null) { return; }
    SectionWriter writer = new SectionWriter(link, rules, errors);
    for (PlacedObject placed : link.objects) {
        for (int section = 1; placed.object.usesThreadLocals() && section < placed.streams.length; section++) {
            if (placed.isLive(section) && placed.sections.role(section) == SectionRole.TLS_DATA) {
                writer.writeInitialValues(placed, section, initial);
            }
        }
    }
    link.threadLocals.place(initial, writer.values.usedPlaceholders());
}

private void writeInitialValues(PlacedObject placed, int section, ByteBuffer out) {
    Sections sections = placed.sections;
    out.put((int) placed.offsets[section], sections.file(section), sections.offset(section), (int) sections.size(section));
    if (sections.hasRelocations(section)) {
        values.load(placed);
        values.complete(placed, values.array());
        relocator.relocate(placed, section, out);
        for (Site site : relocator.takeLeft()) {
            relocator.checkAndApply(site);
        }
    }
}

private void writeAll() {
        for (GatheredSection gathered : link.placer.gathered.values()) {
            // Code may walk over the padding between pieces, and a piece may be zero-fill.
            link.memory.zero(gathered.stream, gathered.start, gathered.end - gathered.start);
        }
        @Nullable Draft[] drafts = Drafts.of(link, rules, errors);
        for (int i = 0; i < drafts.length; i++) {
            PlacedObject placed = link.objects.get(i);
            finish(placed, drafts[i] == null ? draft(placed, false) : drafts[i]);
        }
        frames.describeCommonRun();
        for (GatheredSection gathered : link.placer.gathered.values()) {
            for (GatheredSection.Piece piece : gathered.pieces) {
                if (piece.how().reversed()) {
                    reverseWords(piece.owner(), piece.section());
                }
            }
        }
    }

    /**
     * Does all for an object that needs nothing that the part shares.
     *
     * @param forLater whether others are drafted before it is finished
     */
    Draft draft(PlacedObject placed, boolean forLater) {
        values.load(placed);
        for (int section = 1; section < placed.streams.length; section++) {
            if (isCopied(placed, section)) {
                section = copyAndRelocate(placed, section, streams[placed.streams[section]]);
            }
        }
        List<Site> left = relocator.takeLeft();
        if (left.isEmpty()
                && !values.isIncomplete()
                && !placed.object.isEager()
                && placed.image().record() == null) {
            describeFrames(placed);
            frames.describe(placed.run);
            return Draft.FINISHED;
        }
        return new Draft(left, forLater ? Arrays.copyOf(values.array(), placed.symbols.count()) : values.array());
    }

    private boolean isCopied(PlacedObject placed, int section) {
        int stream = placed.streams[section];
        return stream >= 0 && stream < streams.length && placed.sections.hasContents(section);
    }

    /** Takes along the plain sections that follow it both in the file and in memory, and returns the last. */
    private int copyAndRelocate(PlacedObject placed, int section, ByteBuffer out) {
        Sections sections = placed.sections;
        int at = (int) placed.offsets[section];
        int size = (int) sections.size(section);
        int last = section;
        while (last + 1 < placed.streams.length && continues(placed, section, last + 1, size)) {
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
        return placed.streams[next] == Layout.CONSTANTS
                && placed.streams[first] == Layout.CONSTANTS
                && placed.offsets[next] == placed.offsets[first] + distance
                && sections.offset(next) == sections.offset(first) + distance
                && sections.file(next) == sections.file(first)
                && sections.hasContents(next)
                && !sections.hasRelocations(next);
    }

    @SuppressWarnings("ReferenceEquality")
    private void finish(PlacedObject placed, Draft draft) {
        if (draft == Draft.FINISHED) {
            return;
        }
        values.complete(placed, draft.values());
        for (Site site : draft.left()) {
            relocator.checkAndApply(site);
        }
        describeFrames(placed);
        farTargets.rewriteInstructions(placed, streams[Layout.CODE], frames);
        frames.describe(placed.run);
        if (placed.image().record() != null && link.context.policy().unloadsUnits()) {
            placed.image().sharedVariables = SharedVariables.of(placed);
        }
    }

    private void describeFrames(PlacedObject placed) {
        for (int section = 1; section < placed.streams.length; section++) {
            if (relocator.describesFrames(placed, section) && isCopied(placed, section)) {
                relocator.describeFrames(placed, section, frames);
            }
        }
    }

    private void reverseWords(PlacedObject placed, int section) {
        ByteBuffer out = streams[placed.streams[section]];
        int low = (int) placed.offsets[section];
        for (int high = low + (int) placed.sections.size(section) - Long.BYTES; low < high; high -= Long.BYTES) {
            long word = out.getLong(low);
            out.putLong(low, out.getLong(high)).putLong(high, word);
            low += Long.BYTES;
        }
    }

}
