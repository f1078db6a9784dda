package dev.tenon.jitlink.layout;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.Overlay;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.object.Symbols;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An object during a link: where each of its sections goes. */
public final class PlacedObject {
    // Where a section can go, beside the segments of a Layout.
    public static final int NOWHERE = -1;
    public static final int THREAD_LOCAL = Layout.SEGMENTS;
    public static final int FAR = Layout.SEGMENTS + 1;

    public final BatchUnit unit;
    public final ObjectFile object;

    // The object's own, unless a pass has changed them.
    public Sections sections;
    public Symbols symbols;

    /** By section. Before layout, anything but {@link #NOWHERE} means that the section is live. */
    public byte[] segments;

    /** By section: its offset in its segment. */
    public long[] offsets;

    /** The places of the common symbols that it wins, by symbol. */
    final Map<Integer, Spot> commons;

    public int slice;
    long farSize;
    long farAlignment = 1;

    /** Symbols whose references get another address than the symbol's own. */
    private Map<Integer, Long> redirections = Map.of();

    /** Definitions that lie in an earlier version of the object. */
    private @Nullable BitSet borrowed;

    private Map<Integer, LentThreadLocal> lentThreadLocals = Map.of();

    private @Nullable Overlay overlay;
    private @Nullable ObjectImage image;

    record Spot(int segment, long offset) {}

    public PlacedObject(BatchUnit unit, ObjectFile object) {
        this.unit = unit;
        this.object = object;
        sections = object.sections();
        symbols = object.table();
        commons = object.hasCommons() ? new HashMap<>() : Map.of();
        segments = new byte[sections.count()];
        offsets = new long[sections.count()];
        boolean tied = sections.hasTies();
        for (int section = 0; section < segments.length; section++) {
            if (section == 0
                    || sections.role(section) == SectionRole.NONE
                    || (tied && (!isInKeptComdat(section) || describesDiscarded(section)))) {
                segments[section] = NOWHERE;
            }
        }
    }

    private boolean isInKeptComdat(int section) {
        int group = sections.comdatOf(section);
        return group < 0 || unit.wins(group);
    }

    private boolean describesDiscarded(int section) {
        int described = sections.described(section);
        return described > 0 && !isInKeptComdat(described);
    }

    /** Where changes to the object go. From the first call on, every step sees the object through it. */
    public Overlay overlay() {
        if (overlay == null) {
            overlay = new Overlay(sections, symbols);
            sections = overlay.sections;
            symbols = overlay.symbols;
        }
        return overlay;
    }

    /** Adds a live section, before layout, and returns its number. */
    public int addSection(String name, SectionRole role, byte[] contents, int alignment) {
        int section = overlay().sections.add(name, role, contents, alignment);
        segments = Arrays.copyOf(segments, section + 1);
        offsets = Arrays.copyOf(offsets, section + 1);
        return section;
    }

    /** Whether a section's relocations are no longer those that lie in the input. */
    public boolean hasEditedRelocations(int section) {
        return overlay != null && overlay.sections.hasOwnRelocations(section);
    }

    public void redirect(int symbol, long address) {
        redirections = redirections.isEmpty() ? new HashMap<>() : redirections;
        redirections.put(symbol, address);
    }

    /** Gives a definition, for all who refer to it, an address outside the object. Before layout. */
    public void borrow(int symbol, long address) {
        borrowed = borrowed == null ? new BitSet() : borrowed;
        borrowed.set(symbol);
        redirect(symbol, address);
    }

    public void borrow(int symbol, LentThreadLocal variable) {
        lentThreadLocals = lentThreadLocals.isEmpty() ? new HashMap<>() : lentThreadLocals;
        lentThreadLocals.put(symbol, variable);
        borrow(symbol, BatchUnit.THREAD_LOCAL);
    }

    public @Nullable LentThreadLocal lentThreadLocal(int symbol) {
        return lentThreadLocals.isEmpty() ? null : lentThreadLocals.get(symbol);
    }

    boolean isBorrowed(int symbol) {
        return borrowed != null && borrowed.get(symbol);
    }

    public Map<Integer, Long> redirections() {
        return redirections;
    }

    public boolean isLive(int section) {
        return segments[section] != NOWHERE;
    }

    public ObjectImage image() {
        return Objects.requireNonNull(image);
    }

    public boolean hasImage() {
        return image != null;
    }

    void setImage(ObjectImage placed) {
        image = placed;
        unit.setImage(placed);
    }

    /** The address of a live section, or its offset among the thread-locals. */
    public long address(int section) {
        return image().base(segments[section]) + offsets[section];
    }

    public boolean hasSymbol(int symbol) {
        return symbol >= 0 && symbol < symbols.count();
    }

    public boolean isGlobal(int symbol) {
        return symbols.entryOf(symbol) >= 0;
    }

    public int entryOf(int symbol) {
        return symbols.entryOf(symbol);
    }

    /** The name that a message should give a symbol. */
    public String nameOf(int symbol) {
        int section = symbols.section(symbol);
        return symbols.isSection(symbol) && section > 0
                ? sections.name(section)
                : isGlobal(symbol) ? unit.nameOf(entryOf(symbol)) : symbols.name(symbol);
    }

    public Problem.Place place(int section, long offset) {
        return sections.place(section, offset);
    }
}
