package dev.tenon.platform.elf.link;

import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.Layout;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.SectionRole;
import dev.tenon.platform.elf.read.Sections;
import dev.tenon.platform.elf.read.Symbols;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An object during a link: where each of its sections goes. */
final class PlacedObject {
    // Where a section can go, beside the streams of a Layout.
    static final int NOWHERE = -1;
    static final int THREAD_LOCAL = Layout.STREAMS;
    static final int FAR = Layout.STREAMS + 1;

    final BatchUnit unit;
    final ElfObject object;
    final Sections sections;
    final Symbols symbols;

    /** By section. Before layout, anything but {@link #NOWHERE} means that the section is live. */
    final byte[] streams;
    /** By section: its offset in its stream. */
    final long[] offsets;

    /** The places of the common symbols that it wins, by symbol. */
    final Map<Integer, Spot> commons;
    /** The stubs of its indirect functions, by symbol. */
    final Map<Integer, Long> indirectFunctions;

    int run;
    long farSize;
    long farAlignment = 1;

    private @Nullable ElfImage image;

    record Spot(int stream, long offset) {}

    PlacedObject(BatchUnit unit, ElfObject object) {
        this.unit = unit;
        this.object = object;
        sections = object.sections();
        commons = object.declarations().hasCommons() ? new HashMap<>() : Map.of();
        indirectFunctions = object.declarations().hasIndirectFunctions() ? new HashMap<>() : Map.of();
        symbols = object.elfSymbols();
        streams = new byte[sections.count()];
        offsets = new long[sections.count()];
        Arrays.fill(streams, (byte) NOWHERE);
        for (int section = 1; section < streams.length; section++) {
            if (object.role(section) != SectionRole.NONE && isInKeptGroup(section) && !describesDiscarded(section)) {
                streams[section] = 0;
            }
        }
    }

    private boolean isInKeptGroup(int section) {
        int group = object.declarations().groupOf(section);
        return group < 0 || unit.wins(group);
    }

    private boolean describesDiscarded(int section) {
        int described = described(section);
        return described > 0 && !isInKeptGroup(described);
    }

    /** The section that this one only says something about, and so stands or falls with; or 0. */
    int described(int section) {
        int link = (sections.flags(section) & Elf.SHF_LINK_ORDER) == 0 ? 0 : sections.link(section);
        return link > 0 && link < streams.length ? link : 0;
    }

    boolean isLive(int section) {
        return streams[section] != NOWHERE;
    }

    ElfImage image() {
        return Objects.requireNonNull(image);
    }

    boolean hasImage() {
        return image != null;
    }

    void setImage(ElfImage placed) {
        image = placed;
        unit.setImage(placed);
    }

    /** The address of a live section, or its offset among the thread-locals. */
    long address(int section) {
        return image().base(streams[section]) + offsets[section];
    }

    boolean isGlobal(int symbol) {
        return symbol >= object.firstGlobal();
    }

    int entryOf(int symbol) {
        return object.declarations().entryOf(symbol);
    }

    /** The name that a message should give a symbol. */
    String nameOf(int symbol) {
        int section = symbols.section(symbol);
        boolean ofSection = symbols.type(symbol) == Elf.STT_SECTION && section > 0;
        return ofSection
                ? sections.name(section)
                : isGlobal(symbol) ? unit.nameOf(entryOf(symbol)) : symbols.name(symbol);
    }

    Problem.Place place(int section, long offset) {
        return sections.place(section, offset);
    }
}
