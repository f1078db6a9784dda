package dev.tenon.jitlink.link;

import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;

/** Copies each live section of a part, and patches it while it is still in the cache. */
final class SectionWriter {
    private final PartLink link;
    private final LinkErrors errors;
    private final ByteBuffer[] streams = new ByteBuffer[Layout.ZEROS];
    private final SymbolValues values;
    private final Relocator relocator;
    private final FrameIndex frames;
    private final FarTargets farTargets;

    SectionWriter(PartLink link, LinkErrors errors) {
        this.link = link;
        this.errors = errors;
        for (int stream = 0; stream < streams.length; stream++) {
            streams[stream] = link.memory.bytes(stream);
        }
        RelocationContext context = RelocationContext.of(link, errors);
        values = context.values();
        frames = new FrameIndex(link.memory);
        farTargets = context.farTargets();
        relocator = link.rules.newRelocator(context);
    }

    void writeAll() {
        for (GatheredSection gathered : link.placer.gathered.values()) {
            // Code may walk over the padding between pieces, and a piece may be zero-fill.
            link.memory.zero(gathered.stream, gathered.start, gathered.end - gathered.start);
        }
        boolean[] written = PlainObjects.write(link, errors);
        for (int i = 0; i < written.length; i++) {
            if (!written[i]) {
                write(link.objects.get(i));
            }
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

    /** Writes an object unless that needs something that the part shares, and says whether it has. */
    boolean writeIfPlain(PlacedObject placed) {
        if (placed.object.isEager() || placed.object.usesThreadLocals()) {
            return false;
        }
        values.load(placed);
        if (values.usedPlaceholders() || !writeSections(placed, true)) {
            frames.forgetOwn();
            return false;
        }
        frames.describe(placed.run);
        return true;
    }

    private boolean writeSections(PlacedObject placed, boolean plainOnly) {
        for (int section = 1; section < placed.streams.length; section++) {
            int stream = placed.streams[section];
            boolean copied = stream >= 0 && stream < streams.length && placed.sections.hasContents(section);
            if (copied && !write(placed, section, streams[stream], plainOnly)) {
                return false;
            }
        }
        return true;
    }

    private void write(PlacedObject placed) {
        values.load(placed);
        writeSections(placed, false);
        farTargets.rewriteInstructions(placed, streams[Layout.CODE], frames);
        frames.describe(placed.run);
        if (placed.image().record() != null && !link.context.ownsProcess()) {
            placed.image().sharedVariables = SharedVariables.of(placed);
        }
    }

    private boolean write(PlacedObject placed, int section, ByteBuffer out, boolean plainOnly) {
        int at = (int) placed.offsets[section];
        int size = (int) placed.sections.size(section);
        out.put(at, placed.sections.file(section), placed.sections.offset(section), size);
        if (placed.sections.hasRelocations(section) && !relocator.relocate(placed, section, out, plainOnly)) {
            return false;
        }
        SectionRole role = placed.sections.role(section);
        if (relocator.describesFrames(placed, section)) {
            relocator.describeFrames(placed, section, frames);
        } else if (role == SectionRole.INIT_FRAGMENT || role == SectionRole.FINI_FRAGMENT) {
            link.context.machine().wrapAsFunction(out, at, at + size);
        }
        return true;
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

    boolean usedPlaceholders() {
        return values.usedPlaceholders();
    }
}
