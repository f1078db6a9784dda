package dev.tenon.core.kernel;

import dev.tenon.core.Lease;
import dev.tenon.core.Problem;
import dev.tenon.core.Unit;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.UnloadCleanups;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Everything that one call added to a library. It opens and closes as a whole, so its addresses share one scope. */
public final class AddedInput extends Identity implements Unit {
    final SessionLibrary library;
    final Options.ForInput options;
    /** Its objects. Members that were extracted are in their archive. */
    final List<LinkUnit> units = new ArrayList<>(1);

    final List<ArchiveInput> archives = new ArrayList<>(0);
    private final List<HeldFile> files = new ArrayList<>(0);
    /** The turn of the link lock in which its files were last found unchanged. */
    private long checkedIn;

    /** See {@link RepeatedFiles#identityOf}. */
    @Nullable
    Object file;

    /** For a library that inputs ask for themselves: how many units do. */
    int namers;

    /** How many exports to class loaders hold it. Guarded by the link lock. */
    int exports;

    /** By which the stubs of its lazy units are known to the session. */
    final List<Long> lazyKeys = new ArrayList<>(0);

    @Nullable
    Replaceable replaceable;

    // Guarded by the session's Progress.
    final Leases leases = new Leases();
    final Set<String> cachedNames = new HashSet<>(0);
    boolean handedOut;

    /** Its destructors have begun, and it is open only so that they can call lazy functions. */
    boolean stopping;

    @Nullable
    Arena scope;

    volatile boolean closed;

    private final String name;

    private Hooks.@Nullable Owner supplier;

    private record HeldFile(FileInUse file, long clause) {}

    AddedInput(SessionLibrary library, String name, Options.ForInput options) {
        this.library = library;
        this.options = options;
        this.name = name;
    }

    /** Its objects and extracted members. */
    List<LinkUnit> allUnits() {
        List<LinkUnit> all = new ArrayList<>(units);
        for (ArchiveInput archive : archives) {
            for (LinkUnit member : archive.extracted) {
                if (member != null) {
                    all.add(member);
                }
            }
        }
        return all;
    }

    /** What its segments belong to. Needs the session's Progress. */
    @SuppressWarnings("MustBeClosedChecker") // The unloader closes it.
    Arena openScope() {
        Arena callers = library.settings.arena();
        if (callers != null) {
            return callers;
        }
        scope = scope == null ? Arena.ofShared() : scope;
        return scope;
    }

    boolean hasLinkedUnits() {
        library.session.lockToRead();
        try {
            for (LinkUnit unit : allUnits()) {
                if (unit.isLinked()) {
                    return true;
                }
            }
            return false;
        } finally {
            library.session.unlock();
        }
    }

    /** Keeps the plugin that supplied this input, whose addresses may be in the plugin's own code. */
    void hold(Hooks.Owner plugin) {
        synchronized (library.session.progress) {
            if (!closed) {
                plugin.hold();
                supplier = plugin;
            }
        }
    }

    /** Of a closed input. */
    Hooks.@Nullable Owner supplier() {
        return supplier;
    }

    /** Takes over the files that were opened to read it. */
    void adopt(List<FileInUse> opened) {
        for (FileInUse file : opened) {
            Arena mapping = file.mapping;
            files.add(new HeldFile(
                    file,
                    mapping == null
                            ? UnloadCleanups.NONE
                            : UnloadCleanups.registerClose(UnloadCleanups.Stage.FILES, mapping)));
        }
    }

    /** Comes before its files are read. Needs the link lock, and looks once for each turn of it. */
    void checkFilesOnce() {
        if (checkedIn != library.session.lockTurns) {
            checkFiles();
            checkedIn = library.session.lockTurns;
        }
    }

    /** Throws if what has been read from its files may be a mixture of two versions. */
    void checkFiles() {
        for (int i = 0; i < files.size(); i++) {
            files.get(i).file().checkUnchanged();
        }
    }

    void unmap() {
        for (HeldFile held : files) {
            UnloadCleanups.cancel(held.clause());
            held.file().close();
        }
        files.clear();
    }

    void checkOpen() {
        if (closed || stopping) {
            throw new IllegalStateException(Problem.printable(name) + " is closed");
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Optional<String> initializerSymbol() {
        synchronized (library.session.progress) {
            checkOpen();
            for (LinkUnit unit : units) {
                if (unit.hasInitializer()) {
                    return unit.initializerSymbol();
                }
            }
            return Optional.empty();
        }
    }

    @Override
    public Lease lease() {
        synchronized (library.session.progress) {
            checkOpen();
            return leases.take(library.session);
        }
    }

    @Override
    public void close() {
        library.session.unloader.close(new Unloader.Request(List.of(this), List.of(), false));
    }

    @Override
    public boolean closeWhenIdle(Duration timeout) throws InterruptedException {
        return Idleness.whenIdle(this::close, timeout);
    }

    @Override
    public String toString() {
        return name;
    }
}
