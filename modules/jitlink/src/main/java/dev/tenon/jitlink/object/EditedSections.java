package dev.tenon.jitlink.object;

import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An object's sections, with some changed and some added. */
public final class EditedSections implements Sections {
    private final Sections input;
    private final List<Added> added = new ArrayList<>(0);
    private final Map<Integer, ByteBuffer> contents = new HashMap<>();
    private final Map<Integer, List<Relocation>> relocations = new HashMap<>();
    private final BitSet kept = new BitSet();

    private record Added(String name, SectionRole role, int alignment) {}

    EditedSections(Sections input) {
        this.input = input;
    }

    public int add(String name, SectionRole role, byte[] bytes, int alignment) {
        int section = count();
        added.add(new Added(name, role, alignment));
        contents.put(section, ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
        relocations.put(section, List.of());
        kept.set(section);
        return section;
    }

    public void keep(int section) {
        kept.set(section);
    }

    /** The section's own copy of its contents, with this size. */
    public ByteBuffer edit(int section, int size) {
        ByteBuffer own = contents.get(section);
        if (own == null || own.limit() != size) {
            own = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
            own.put(0, file(section), offset(section), (int) Math.min(size, size(section)));
            contents.put(section, own);
        }
        return own;
    }

    public void setRelocations(int section, List<Relocation> replacement) {
        relocations.put(section, replacement);
    }

    public boolean hasOwnRelocations(int section) {
        return relocations.containsKey(section);
    }

    private boolean isInput(int section) {
        return section < input.count();
    }

    private Added added(int section) {
        return added.get(section - input.count());
    }

    @Override
    public Origin origin() {
        return input.origin();
    }

    @Override
    public int count() {
        return input.count() + added.size();
    }

    @Override
    public String name(int section) {
        return isInput(section) ? input.name(section) : added(section).name();
    }

    @Override
    public SectionRole role(int section) {
        return isInput(section) ? input.role(section) : added(section).role();
    }

    @Override
    public long size(int section) {
        ByteBuffer own = contents.get(section);
        return own == null ? input.size(section) : own.limit();
    }

    @Override
    public long alignment(int section) {
        return isInput(section) ? input.alignment(section) : added(section).alignment();
    }

    @Override
    public boolean hasContents(int section) {
        return !isInput(section) || input.hasContents(section);
    }

    @Override
    public ByteBuffer file(int section) {
        ByteBuffer own = contents.get(section);
        return own == null ? input.file(section) : own;
    }

    @Override
    public int offset(int section) {
        return contents.containsKey(section) ? 0 : input.offset(section);
    }

    @Override
    public int comdatOf(int section) {
        return isInput(section) ? input.comdatOf(section) : -1;
    }

    @Override
    public int described(int section) {
        return isInput(section) ? input.described(section) : 0;
    }

    @Override
    public boolean isRetained(int section) {
        return kept.get(section) || input.isRetained(section);
    }

    @Override
    public Keeper keeperOf(int section) {
        return isInput(section) ? input.keeperOf(section) : Keeper.BOUNDS;
    }

    @Override
    public boolean isUnwindData(int section) {
        return isInput(section) && input.isUnwindData(section);
    }

    /** A pass may go on to change a constant in memory, which must then be this object's alone. */
    @Override
    public long constantWidth(int section) {
        return 0;
    }

    @Override
    public boolean holdsStrings(int section) {
        return false;
    }

    @Override
    public Placement placement(int section) {
        return input.placement(section);
    }

    @Override
    public boolean hasRelocations(int section) {
        return hasOwnRelocations(section) || input.hasRelocations(section);
    }

    @Override
    public List<Relocation> relocations(int section) {
        List<Relocation> own = relocations.get(section);
        return own == null ? input.relocations(section) : own;
    }
}
