package dev.tenon.jitlink.graph;

import dev.tenon.core.Symbol;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import dev.tenon.core.spi.LinkPass.Stage;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Symbols;
import java.util.Optional;
import java.util.OptionalLong;

/** A symbol as a pass sees it. */
final class SymbolView implements GraphSymbol {
    final ObjectView object;
    final int index;

    private final PlacedObject placed;

    SymbolView(ObjectView object, int index) {
        this.object = object;
        this.placed = object.placed;
        this.index = index;
    }

    static long checked(long address, PassRunner graph) {
        String objection = graph.target.whyForeign(address);
        if (objection != null) {
            throw new IllegalArgumentException("the address 0x" + Long.toHexString(address) + " " + objection);
        }
        if (!BatchUnit.isAddress(address)) {
            throw new IllegalArgumentException("0x" + Long.toHexString(address) + " is no address");
        }
        return address;
    }

    private Symbols symbols() {
        object.graph.checkRunning();
        return placed.symbols;
    }

    @Override
    public String name() {
        object.graph.checkRunning();
        return placed.nameOf(index);
    }

    @Override
    public Symbol.Kind kind() {
        return SymbolList.kindOf(symbols().kind(index));
    }

    @Override
    public boolean isGlobal() {
        return placed.isGlobal(index);
    }

    @Override
    public Optional<GraphSection> section() {
        int section = symbols().section(index);
        return section > 0 ? Optional.of(object.section(section)) : Optional.empty();
    }

    @Override
    public long offset() {
        return symbols().section(index) > 0 ? symbols().value(index) : 0;
    }

    @Override
    public long size() {
        return symbols().size(index);
    }

    @Override
    public OptionalLong address() {
        Long redirected = placed.redirections().get(index);
        if (redirected != null) {
            return BatchUnit.isAddress(redirected) ? OptionalLong.of(redirected) : OptionalLong.empty();
        } else if (isGlobal()) {
            long address = object.graph.hasReached(Stage.AFTER_ALLOCATION) && kind() != Symbol.Kind.THREAD_LOCAL
                    ? placed.unit.addressOf(placed.entryOf(index))
                    : BatchUnit.UNDEFINED;
            return BatchUnit.isAddress(address) && !LibraryImage.isPlaceholder(address)
                    ? OptionalLong.of(address)
                    : OptionalLong.empty();
        }
        int section = symbols().section(index);
        OptionalLong base = section > 0
                ? object.section(section).address()
                : section == Symbols.ABSOLUTE ? OptionalLong.of(0) : OptionalLong.empty();
        return base.isPresent() ? OptionalLong.of(base.getAsLong() + symbols().value(index)) : base;
    }

    @Override
    public void moveTo(GraphSection section, long offset) {
        if (symbols().section(index) <= 0 || symbols().isSection(index) || kind() == Symbol.Kind.THREAD_LOCAL) {
            throw new IllegalStateException("'" + name() + "' is not a definition with an address in " + object);
        }
        int number = object.indexOf(section, offset);
        object.change(Stage.AFTER_ALLOCATION, "move a symbol").symbols.move(index, number, offset);
    }

    @Override
    public void bindTo(long address) {
        if (kind() == Symbol.Kind.THREAD_LOCAL) {
            throw new IllegalStateException("'" + name() + "' is thread-local, and has no single address");
        }
        object.change(Stage.AFTER_FIX_UP, "bind a symbol");
        placed.redirect(index, checked(address, object.graph));
    }

    @Override
    public String toString() {
        return "symbol " + index + " of " + object;
    }
}
