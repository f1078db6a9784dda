package dev.tenon.core.symbols;

import static dev.tenon.core.link.SymbolList.START_STOP;

import dev.tenon.core.Library;
import dev.tenon.core.input.LibraryFormat;
import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.support.Attachable;
import dev.tenon.core.support.LinkLock;
import java.util.Objects;

/** A library as the kernel sees it: a table of names, the units that define them, and what it links against. */
public final class Namespace extends Attachable {
    public final SessionCore session;
    public final LinkLock lock;
    /** What users, platforms and plugins know it as. */
    public final Library face;

    public final LibrarySettings settings;
    /** Whether it holds the static part of a C runtime, or Tenon's helpers. */
    public final boolean isRuntime;

    public final LibraryFormat format;
    public final SymbolTable table;
    public final FoundNames found = new FoundNames();
    public final FailedNames failed = new FailedNames();
    public final StandardNames standardNames = new StandardNames();
    public final Demands demands = new Demands();
    public final Units units = new Units();
    public final LinkOrder linkOrder = new LinkOrder(this);

    private final String name;
    private volatile Stage stage = Stage.OPEN;

    /** What every {@link Library} is. */
    public interface Face {
        Namespace namespace();
    }

    private enum Stage {
        OPEN,
        /** Its destructors are running. Users can do nothing with it, but its own code may still be linked. */
        CLOSING,
        CLOSED
    }

    public Namespace(SessionCore session, Library face, String name, LibrarySettings settings, boolean isRuntime) {
        this.session = session;
        this.face = face;
        this.name = Objects.requireNonNull(name);
        this.settings = settings;
        this.isRuntime = isRuntime;
        lock = session.lock;
        table = new SymbolTable(isRuntime ? null : session.reader.borrowNames(name));
        Extensions plugins = isRuntime ? null : session.plugins;
        format = new LibraryFormat(face, settings, session.platforms, session.reader, plugins, session.hostConvention);
    }

    public String name() {
        return name;
    }

    /** Takes the link lock to change this library. Only the C runtime's is changed in the middle of another change. */
    public void lockToChange() {
        if (!isRuntime) {
            lock.refuseReentry();
        }
        lock.lockOrStartOver();
    }

    /** Whether lookups and other libraries can see a name. Needs the link lock or the table's monitor. */
    public boolean exports(int id) {
        if (!table.has(id) || (table.isHidden(id) && !isRuntime)) {
            return false;
        }
        LinkUnit definer = table.definer(id);
        return definer == null || definer.binding(table.definerEntry(id)) != START_STOP;
    }

    /** The number of what lookups and other libraries know by this name. Needs the link lock or the table's monitor. */
    public int exportedId(String exported) {
        return table.names.find(demands.ownName(exported));
    }

    /** Whether a unit defines this name, hidden or not, or an archive offers it. */
    public boolean has(String symbol) {
        synchronized (table) {
            return table.has(table.names.find(symbol));
        }
    }

    public boolean isOpen() {
        return stage == Stage.OPEN;
    }

    /** Whether its names have gone. Its table is then dropped whole, and no longer kept in order. */
    public boolean isClosed() {
        return stage == Stage.CLOSED;
    }

    public void markClosing() {
        stage = Stage.CLOSING;
    }

    public void markClosed() {
        stage = Stage.CLOSED;
    }

    public void checkOpen() {
        if (!isOpen()) {
            throw new IllegalStateException("library " + name + " is closed");
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
