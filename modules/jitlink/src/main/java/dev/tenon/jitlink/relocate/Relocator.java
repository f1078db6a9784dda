package dev.tenon.jitlink.relocate;

import dev.tenon.core.Problem;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A format's inner loop, for one machine. It is called once for each section, after the object's values are loaded. */
public abstract class Relocator {
    protected final PartLink link;
    protected final SymbolValues values;
    protected final FarTargets farTargets;
    protected final LinkErrors errors;
    private List<Site> deferred = new ArrayList<>();

    protected Relocator(RelocationContext context) {
        link = context.link();
        values = context.values();
        farTargets = context.farTargets();
        errors = context.errors();
    }

    /**
     * Applies the relocations that lie in the input to a section that has been copied to its offset in {@code out}. The
     * loop may run beside another, and so must {@link #defer} whatever needs a GOT entry, a stub or an error, which are
     * shared.
     */
    protected abstract void relocateFromInput(PlacedObject placed, int section, ByteBuffer out);

    /** Applies one relocation, whose type is supported, whose symbols exist, and whose field is in its section. */
    protected abstract void apply(Site site);

    /** Whether a section is one of frame descriptions. */
    protected boolean describesFrames(PlacedObject placed, int section) {
        return placed.sections.role(section) == SectionRole.EH_FRAME;
    }

    /** Tells the index of the functions that a relocated section of frame descriptions is for. */
    protected abstract void describeFrames(PlacedObject placed, int section, FrameIndex frames);

    final void relocate(PlacedObject placed, int section, ByteBuffer out) {
        if (!placed.hasEditedRelocations(section)) {
            relocateFromInput(placed, section, out);
            return;
        }
        for (Relocation relocation : placed.sections.relocations(section)) {
            defer(new Site(placed, section, relocation, out));
        }
    }

    /** Has a relocation checked, and given to {@link #apply}, when its object's turn comes. */
    protected final void defer(Site site) {
        deferred.add(site);
    }

    /** Those that were deferred since the last call. */
    final List<Site> takeDeferred() {
        if (deferred.isEmpty()) {
            return List.of();
        }
        List<Site> taken = deferred;
        deferred = new ArrayList<>();
        return taken;
    }

    final void checkAndApply(Site site) {
        PlacedObject placed = site.placed();
        int subtrahend = site.relocation().subtrahend();
        int stray = subtrahend == Relocation.NO_SYMBOL || placed.hasSymbol(subtrahend) ? site.symbol() : subtrahend;
        if (!placed.hasSymbol(stray)) {
            String message =
                    "the relocation names symbol " + Integer.toUnsignedString(stray) + ", which does not exist";
            errors.add(Problem.Kind.MALFORMED_INPUT, placed.place(site.section(), site.offset()), "", message);
        } else if (site.width() == Relocation.Types.UNSUPPORTED) {
            site.report(
                    errors,
                    Problem.Kind.UNSUPPORTED,
                    "against '" + site.symbolName() + "' is not a supported relocation");
        } else if (site.offset() < 0 || site.offset() > placed.sections.size(site.section()) - site.width()) {
            site.report(
                    errors, Problem.Kind.MALFORMED_INPUT, "against '" + site.symbolName() + "' is outside its section");
        } else {
            apply(site);
        }
    }
}
