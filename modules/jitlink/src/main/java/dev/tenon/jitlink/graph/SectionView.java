package dev.tenon.jitlink.graph;

import dev.tenon.core.spi.GraphRelocation;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import dev.tenon.core.spi.LinkPass.Stage;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Overlay;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A section as a pass sees it. Its relocations are decoded only if they are asked for. */
final class SectionView implements GraphSection {
    final ObjectView object;

    private final PlacedObject placed;
    private final int index;
    private @Nullable List<RelocationView> relocations;
    /** The edited list that the views were last known to agree with. */
    private @Nullable List<Relocation> shown;

    SectionView(ObjectView object, int index) {
        this.object = object;
        this.placed = object.placed;
        this.index = index;
    }

    private Sections sections() {
        object.graph.checkRunning();
        return placed.sections;
    }

    @Override
    public String name() {
        return sections().name(index);
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public Kind kind() {
        SectionRole role = sections().role(index);
        return switch (role.joinsOutputSection() ? sections().placement(index).memory() : role) {
            case NONE -> Kind.NOT_LOADED;
            case CODE, INIT_FRAGMENT, FINI_FRAGMENT -> Kind.CODE;
            case DATA -> sections().hasContents(index) ? Kind.DATA : Kind.ZEROS;
            case ZEROS, LARGE_ZEROS -> Kind.ZEROS;
            case TLS_DATA, TLS_ZEROS -> Kind.THREAD_LOCAL;
            default -> Kind.CONSTANTS;
        };
    }

    @Override
    public long size() {
        return sections().size(index);
    }

    @Override
    public long alignment() {
        return sections().alignment(index);
    }

    @Override
    public boolean isLive() {
        return placed.isLive(index);
    }

    @Override
    public OptionalLong address() {
        boolean placedInMemory = object.graph.hasReached(Stage.AFTER_ALLOCATION)
                && isLive()
                && placed.segments[index] != PlacedObject.THREAD_LOCAL;
        return placedInMemory ? OptionalLong.of(placed.address(index)) : OptionalLong.empty();
    }

    private boolean isInMemory() {
        return object.graph.hasReached(Stage.AFTER_FIX_UP) && address().isPresent();
    }

    private ByteBuffer memory() {
        return object.graph.link().memory.bytes(placed.segments[index]).slice((int) placed.offsets[index], (int)
                size());
    }

    @Override
    public byte[] contents() {
        byte[] copy = new byte[sections().hasContents(index) ? (int) size() : 0];
        if (copy.length > 0 && isInMemory()) {
            memory().get(copy);
        } else if (copy.length > 0) {
            sections().file(index).get(sections().offset(index), copy);
        }
        return copy;
    }

    @Override
    public void keep() {
        object.change(Stage.AFTER_PRUNING, "keep a section").sections.keep(index);
    }

    @Override
    public void discard() {
        object.change(Stage.AFTER_ALLOCATION, "discard a section");
        for (int section = 1; section < placed.segments.length; section++) {
            if (section == index || placed.sections.described(section) == index) {
                placed.segments[section] = PlacedObject.NOWHERE;
            }
        }
    }

    @Override
    public void resize(int size) {
        checkHasContents();
        if (size < 0 || (sections().role(index).runsAtStartOrExit() && kind() != Kind.CODE && size % Long.BYTES != 0)) {
            throw new IllegalArgumentException(name() + " cannot have " + size + " bytes");
        }
        object.change(Stage.AFTER_ALLOCATION, "resize a section").sections.edit(index, size);
    }

    @Override
    public void write(int offset, byte[] bytes) {
        checkHasContents();
        Objects.checkFromIndexSize(offset, bytes.length, size());
        if (isInMemory()) {
            object.attach();
            memory().put(offset, bytes);
        } else {
            object.change(Stage.AFTER_FIX_UP, "change the first value of a thread-local")
                    .sections
                    .edit(index, (int) size())
                    .put(offset, bytes);
        }
    }

    private void checkHasContents() {
        if (!isLive() || !sections().hasContents(index)) {
            throw new IllegalStateException(name() + " of " + object + " has no contents that are linked");
        }
    }

    private List<RelocationView> decoded() {
        if (relocations == null) {
            List<RelocationView> views = new ArrayList<>();
            for (Relocation relocation : sections().relocations(index)) {
                if (!placed.hasSymbol(relocation.symbol())) {
                    throw sections().malformed(index, "a relocation names a symbol that does not exist");
                }
                views.add(new RelocationView(this, relocation));
            }
            relocations = views;
        } else if (placed.hasEditedRelocations(index)) {
            catchUp(relocations, sections().relocations(index));
        }
        return relocations;
    }

    /** Between two stages, the linker may have sent a replaceable unit's own calls past their stubs. */
    @SuppressWarnings("ReferenceEquality")
    private void catchUp(List<RelocationView> views, List<Relocation> edited) {
        if (edited != shown) {
            Iterator<Relocation> next = edited.iterator();
            for (RelocationView view : views) {
                if (!view.isRemoved()) {
                    view.update(next.next());
                }
            }
            shown = edited;
        }
    }

    @Override
    public List<GraphRelocation> relocations() {
        object.graph.checkRunning();
        List<GraphRelocation> present = new ArrayList<>();
        for (RelocationView view : isLive() ? decoded() : List.<RelocationView>of()) {
            if (!view.isRemoved()) {
                present.add(view);
            }
        }
        return Collections.unmodifiableList(present);
    }

    @Override
    public GraphRelocation addRelocation(long offset, String type, GraphSymbol target, long addend) {
        checkHasContents();
        Relocation.Types types = placed.object.relocationTypes();
        int number = types.named(type);
        if (number == Relocation.Types.UNSUPPORTED) {
            throw new IllegalArgumentException(type + " is not a supported relocation of " + object.graph.format());
        }
        Objects.checkFromIndexSize(offset, types.width(number), size());
        RelocationView added = new RelocationView(this, new Relocation(offset, number, object.indexOf(target), addend));
        changeRelocations().add(added);
        return added;
    }

    /** From now on the linker takes the section's relocations from these views. */
    List<RelocationView> changeRelocations() {
        if (sections().role(index) == SectionRole.EH_FRAME) {
            throw new IllegalStateException("a pass cannot change the relocations of " + name());
        }
        Overlay overlay = object.change(Stage.AFTER_FIX_UP, "change a relocation");
        List<RelocationView> views = decoded();
        shown = new Present(views);
        overlay.sections.setRelocations(index, shown);
        return views;
    }

    /** Gathers the relocations that have not been removed when the linker first asks, and not after each change. */
    private static final class Present extends AbstractList<Relocation> {
        private final List<RelocationView> views;
        private @Nullable List<Relocation> gathered;

        Present(List<RelocationView> views) {
            this.views = views;
        }

        private List<Relocation> gathered() {
            if (gathered == null) {
                gathered = views.stream()
                        .filter(view -> !view.isRemoved())
                        .map(RelocationView::relocation)
                        .toList();
            }
            return gathered;
        }

        @Override
        public Relocation get(int position) {
            return gathered().get(position);
        }

        @Override
        public int size() {
            return gathered().size();
        }
    }

    @Override
    public String toString() {
        return "section " + index + " of " + object;
    }
}
