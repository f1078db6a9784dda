package dev.tenon.jitlink.graph;

import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import dev.tenon.core.spi.LinkPass.Stage;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Overlay;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Symbols;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An object as a pass sees it. */
final class ObjectView implements GraphObject {
    final PassRunner graph;
    final PlacedObject placed;

    private final Map<Integer, SectionView> sections = new HashMap<>();
    private final Map<Integer, SymbolView> symbols = new HashMap<>();
    private @Nullable Attachments attachments;

    ObjectView(PassRunner graph, PlacedObject placed) {
        this.graph = graph;
        this.placed = placed;
    }

    /** Checks that a change is in time, and keeps the plugin that makes it. */
    Overlay change(Stage limit, String what) {
        graph.checkBefore(limit, what);
        attach();
        return placed.overlay();
    }

    Attachments attach() {
        graph.checkRunning();
        attachments = attachments == null ? new Attachments() : attachments;
        attachments.hold(graph.plugin());
        return attachments;
    }

    void handOver() {
        if (attachments != null) {
            placed.image().beforeRelease(attachments);
        }
    }

    void abandon() {
        if (attachments != null) {
            attachments.run();
        }
    }

    SectionView section(int section) {
        SectionView view = sections.get(section);
        if (view == null) {
            view = new SectionView(this, section);
            sections.put(section, view);
        }
        return view;
    }

    SymbolView symbolAt(int symbol) {
        SymbolView view = symbols.get(symbol);
        if (view == null) {
            view = new SymbolView(this, symbol);
            symbols.put(symbol, view);
        }
        return view;
    }

    /** The number of a symbol that must be this object's. */
    int indexOf(GraphSymbol symbol) {
        if (symbol instanceof SymbolView own && own.object == this) {
            return own.index;
        }
        throw new IllegalArgumentException("'" + symbol.name() + "' is not a symbol of " + name());
    }

    /** The number of a section that must be this object's, have an address, and hold this offset. */
    int indexOf(GraphSection section, long offset) {
        if (!(section instanceof SectionView own) || own.object != this) {
            throw new IllegalArgumentException(section.name() + " is not a section of " + name());
        } else if (!own.isLive() || own.kind() == GraphSection.Kind.THREAD_LOCAL) {
            throw new IllegalArgumentException(own.name() + " of " + name() + " gets no address");
        }
        Objects.checkIndex(offset, own.size() + 1);
        return own.index();
    }

    @Override
    public String name() {
        return placed.unit.origin().toString();
    }

    @Override
    public byte[] file() {
        graph.checkRunning();
        return placed.object.copyOfFile();
    }

    @Override
    public List<GraphSection> sections() {
        graph.checkRunning();
        List<GraphSection> all = new ArrayList<>();
        for (int section = 1; section < placed.sections.count(); section++) {
            all.add(section(section));
        }
        return Collections.unmodifiableList(all);
    }

    @Override
    public List<GraphSymbol> symbols() {
        graph.checkRunning();
        List<GraphSymbol> all = new ArrayList<>();
        for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
            int section = placed.symbols.section(symbol);
            if (section != Symbols.INVALID && (section != Symbols.UNDEFINED || placed.isGlobal(symbol))) {
                all.add(symbolAt(symbol));
            }
        }
        return Collections.unmodifiableList(all);
    }

    @Override
    public Optional<GraphSymbol> symbol(String name) {
        GraphSymbol found = null;
        for (GraphSymbol symbol : symbols()) {
            if ((found == null || symbol.isGlobal()) && symbol.name().equals(name)) {
                found = symbol;
            }
        }
        return Optional.ofNullable(found);
    }

    @Override
    public GraphSection addSection(String name, GraphSection.Kind kind, byte[] contents, int alignment) {
        SectionRole role = switch (kind) {
            case CODE -> SectionRole.CODE;
            case CONSTANTS -> SectionRole.CONSTANTS;
            case DATA -> SectionRole.DATA;
            case ZEROS, THREAD_LOCAL, NOT_LOADED ->
                throw new IllegalArgumentException("a pass cannot add a section of " + kind);
        };
        if (!SectionRole.isValidAlignment(alignment)) {
            throw new IllegalArgumentException("an alignment is a power of two, and not " + alignment);
        }
        change(Stage.AFTER_ALLOCATION, "add a section");
        return section(placed.addSection(Objects.requireNonNull(name), role, contents.clone(), alignment));
    }

    @Override
    public GraphSymbol addSymbol(String name, GraphSection section, long offset) {
        return add(name, indexOf(section, offset), offset);
    }

    @Override
    public GraphSymbol addAddress(String name, long address) {
        return add(name, Symbols.ABSOLUTE, SymbolView.checked(address, graph));
    }

    private GraphSymbol add(String name, int section, long value) {
        return symbolAt(
                change(Stage.AFTER_FIX_UP, "add a symbol").symbols.add(Objects.requireNonNull(name), section, value));
    }

    @Override
    public void atStart(Runnable action) {
        attach();
        graph.atStart(placed, Objects.requireNonNull(action));
    }

    @Override
    public void atRelease(Runnable action) {
        attach().atRelease(Objects.requireNonNull(action));
    }

    @Override
    public String toString() {
        return name();
    }
}
