package dev.tenon.platform.macho.read;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a link places: the pieces of the file's sections, and then the sections that the reader has made up. */
public final class MachOSections implements Sections {
    private final SectionHeaders headers;
    private final Subsections pieces;
    private final Relocations relocations;
    /** By piece: the entry of its COMDAT or its weak definition, plus 1; or 0. */
    private final int[] groups;

    private final List<DecodedSection> madeUp = new ArrayList<>(0);
    private int framesPiece;
    private @Nullable DecodedSection frames;

    MachOSections(SectionHeaders headers, Subsections pieces, Relocations relocations, int[] groups) {
        this.headers = headers;
        this.pieces = pieces;
        this.relocations = relocations;
        this.groups = groups;
    }

    void setFrames(int piece, DecodedSection decoded) {
        framesPiece = piece;
        frames = decoded;
    }

    void add(DecodedSection section) {
        madeUp.add(section);
    }

    public Relocations rows() {
        return relocations;
    }

    /** Null for a section whose relocations are {@link #rows}. */
    public @Nullable DecodedSection decoded(int section) {
        return section >= pieces.count ? madeUp(section) : section == framesPiece ? frames : null;
    }

    private DecodedSection madeUp(int section) {
        return madeUp.get(section - pieces.count);
    }

    private boolean isPiece(int section) {
        return section < pieces.count;
    }

    /** Any number from the file's first section on has one, so also that of a section that a pass has added. */
    private int type(int section) {
        return isPiece(section) ? headers.type(pieces.sections[section]) : MachO.S_REGULAR;
    }

    public boolean holdsDescriptors(int section) {
        return type(section) == MachO.S_THREAD_LOCAL_VARIABLES;
    }

    public boolean holdsInitializerOffsets(int section) {
        return type(section) == MachO.S_INIT_FUNC_OFFSETS;
    }

    @Override
    public Origin origin() {
        return headers.commands.origin;
    }

    @Override
    public int count() {
        return pieces.count + madeUp.size();
    }

    @Override
    public String name(int section) {
        return isPiece(section)
                ? headers.names[pieces.sections[section]]
                : madeUp(section).name();
    }

    @Override
    public Problem.Place place(int section, long offset) {
        return origin().at(name(section), isPiece(section) ? pieces.starts[section] + offset : offset);
    }

    @Override
    public SectionRole role(int section) {
        return isPiece(section)
                ? headers.roles[pieces.sections[section]]
                : madeUp(section).role();
    }

    @Override
    public long size(int section) {
        return isPiece(section)
                ? pieces.size(section)
                : madeUp(section).contents().limit();
    }

    /** A piece keeps as much of its section's alignment as its offset had. */
    @Override
    public long alignment(int section) {
        return isPiece(section)
                ? Long.lowestOneBit(pieces.starts[section] | headers.alignment(pieces.sections[section]))
                : Long.BYTES;
    }

    @Override
    public boolean hasContents(int section) {
        if (!isPiece(section)) {
            return true;
        }
        int whole = pieces.sections[section];
        return headers.hasContents(whole)
                && (headers.roles[whole] != SectionRole.NONE
                        || headers.commands.isInFile(headers.offset(whole), headers.sizes[whole]));
    }

    @Override
    public ByteBuffer file(int section) {
        return isPiece(section) ? headers.file : madeUp(section).contents();
    }

    @Override
    public int offset(int section) {
        return isPiece(section) ? headers.offset(pieces.sections[section]) + (int) pieces.starts[section] : 0;
    }

    @Override
    public int comdatOf(int section) {
        return isPiece(section) ? groups[section] - 1 : -1;
    }

    @Override
    public int described(int section) {
        return 0;
    }

    @Override
    public boolean isRetained(int section) {
        return !isPiece(section)
                || pieces.retained.get(section)
                || (headers.flags[pieces.sections[section]] & MachO.S_ATTR_NO_DEAD_STRIP) != 0;
    }

    @Override
    public Keeper keeperOf(int section) {
        return isPiece(section) && (headers.flags[pieces.sections[section]] & MachO.S_ATTR_LIVE_SUPPORT) != 0
                ? Keeper.TARGETS
                : Keeper.NONE;
    }

    @Override
    public boolean isUnwindData(int section) {
        return role(section) == SectionRole.EH_FRAME || name(section).equals(SectionRoles.EXCEPTION_TABLE);
    }

    @Override
    public long constantWidth(int section) {
        return SectionRoles.constantWidth(type(section));
    }

    @Override
    public boolean holdsStrings(int section) {
        return type(section) == MachO.S_CSTRING_LITERALS;
    }

    @Override
    public Placement placement(int section) {
        String name = name(section);
        SectionRole memory = SectionRoles.memoryOf(name, headers.flags[pieces.sections[section]]);
        return new Placement(SectionRoles.outputOf(name, type(section)).replace('$', ','), 0, "", memory, false);
    }

    @Override
    public boolean hasRelocations(int section) {
        return decoded(section) != null || relocations.count(section) > 0;
    }

    @Override
    public List<Relocation> relocations(int section) {
        DecodedSection decoded = decoded(section);
        return decoded == null ? relocations.decode(section) : decoded.relocations();
    }
}
