package dev.tenon.core.live;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.lifetime.CloseRequest;
import dev.tenon.core.lifetime.InputLife;
import dev.tenon.core.lifetime.Node;
import dev.tenon.core.lifetime.Refusal;
import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.NoProof;
import dev.tenon.core.link.VersionImage;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The versions of one unit that have been replaced, until they are freed. Only the thread whose turn it is uses it. */
final class OldVersions {
    private final Namespace library;
    private final SessionCore session;
    private final Unloader unloader;
    private final Dispatch dispatch;
    /** The oldest first. */
    private final List<Old> versions = new ArrayList<>();

    /** Those from this one on share their variables with the current version. */
    private long firstOfLine;

    private static final class Old {
        final LinkUnit unit;
        final VersionImage image;
        boolean hasCode = true;

        Old(LinkUnit unit) {
            this.unit = unit;
            this.image = Objects.requireNonNull(unit.linkedImage().version());
        }
    }

    OldVersions(Namespace library, Unloader unloader, Dispatch dispatch) {
        this.unloader = unloader;
        this.library = library;
        this.session = library.session;
        this.dispatch = dispatch;
    }

    void add(LinkUnit version) {
        if (versions.isEmpty() || versions.getLast().unit != version) {
            versions.add(new Old(version));
        }
    }

    /** The variables of the versions so far are not those of the current one, which has this serial. */
    void beginLine(long serial) {
        firstOfLine = serial;
    }

    /** If it throws {@link NoProof}, nothing has been freed. */
    MemoryUse reclaim(AddedInput input) {
        List<Old> candidates = new ArrayList<>();
        Set<AddressRange> ranges = new HashSet<>();
        List<Dispatch.Table> tables;
        library.lockToChange();
        try {
            input.checkOpen();
            checkNothingSwitchesStacks();
            for (Old version : versions) {
                if (version.hasCode && !version.image.exposesCode() && !dispatch.leadsTo(version.unit)) {
                    candidates.add(version);
                    ranges.addAll(version.image.code());
                }
            }
            tables = new ArrayList<>(dispatch.replaced);
        } finally {
            session.lock.unlock();
        }
        for (Dispatch.Table table : tables) {
            ranges.add(table.range());
        }
        Set<AddressRange> used = ranges.isEmpty()
                ? Set.of()
                : unloader.usingHelpers(() -> session.platforms.linker().rangesInUse(ranges));
        List<Dispatch.Table> read =
                tables.stream().filter(table -> used.contains(table.range())).toList();
        // A thread that has read an old table's address may be about to jump through it.
        candidates.removeIf(version -> !Collections.disjoint(used, version.image.code())
                || read.stream().anyMatch(table -> table.leadsTo(version.unit)));
        session.lock.lock();
        try {
            // Tables are only ever added at the end.
            dispatch.replaced.addAll(tables.size(), read);
            dispatch.replaced.subList(0, tables.size()).clear();
        } finally {
            session.lock.unlock();
        }
        return free(input, candidates);
    }

    private void checkNothingSwitchesStacks() {
        for (Namespace any : session.libraries) {
            for (String name : session.platforms.linker().hazardsToScanning()) {
                int id = any.isRuntime ? Names.ABSENT : any.table.names.find(name);
                if (id != Names.ABSENT && isInUse(any.table, id)) {
                    throw new NoProof("linked code sets frames aside with " + name, true);
                }
            }
        }
    }

    /** A library of coroutines may be linked in, and even be compiled together with its caller. */
    private static boolean isInUse(SymbolTable table, int id) {
        LinkUnit definer = table.definer(id);
        return table.importOf(id) != null
                || table.get(id, SymbolTable.BOUND) > 0
                || (definer != null && definer.isLinked() && !definer.isSharedLibrary());
    }

    private MemoryUse free(AddedInput input, List<Old> unused) {
        List<Old> whole = new ArrayList<>();
        library.lockToChange();
        try {
            synchronized (session.progress) {
                input.checkOpen();
                if (InputLife.isLeased(input) || unloader.keepsMemory()) {
                    return memory();
                }
            }
            for (Old version : unused) {
                if (!version.image.hasData()
                        && !hasInheritedData(version)
                        && !version.image.hasExitWork()
                        && !isUsedByOthers(version)) {
                    whole.add(version);
                } else if (!version.image.hasExitWork()) {
                    version.image.releaseCode();
                    version.hasCode = false;
                }
            }
        } finally {
            session.lock.unlock();
        }
        try {
            close(input, whole);
        } catch (Refusal usedMeanwhile) {
            // They stay for the next time.
        }
        return memory();
    }

    /** A closed unit's shared variable lasts only while its users do. */
    private static boolean hasInheritedData(Old version) {
        return Node.of(version.unit).shares().stream().anyMatch(LinkUnit::isClosed);
    }

    private static boolean isUsedByOthers(Old version) {
        return Node.of(version.unit).isUsedByOthers();
    }

    /** A version that goes may be the last user of an earlier one. */
    MemoryUse discard(AddedInput input) {
        for (List<Old> going = unused(input); !going.isEmpty(); going = unused(input)) {
            close(input, going);
        }
        session.lock.lock();
        try {
            dispatch.replaced.clear();
        } finally {
            session.lock.unlock();
        }
        return memory();
    }

    private List<Old> unused(AddedInput input) {
        library.lockToChange();
        try {
            input.checkOpen();
            List<Old> going = new ArrayList<>();
            for (Old version : versions.reversed()) {
                boolean destroysKeptData = version.unit.serial >= firstOfLine && version.image.hasExitWork();
                if (!destroysKeptData && !isUsedByOthers(version) && !dispatch.leadsTo(version.unit)) {
                    going.add(version);
                }
            }
            return going;
        } finally {
            session.lock.unlock();
        }
    }

    private void close(AddedInput input, List<Old> going) {
        if (going.isEmpty()) {
            return;
        }
        try {
            unloader.close(
                    CloseRequest.ofUnits(
                            going.stream().map(version -> version.unit).toList()),
                    true);
        } finally {
            session.lock.lock();
            try {
                versions.removeIf(version -> version.unit.isClosed());
                input.units.removeIf(LinkUnit::isClosed);
            } finally {
                session.lock.unlock();
            }
        }
    }

    MemoryUse memory() {
        MemoryUse sum = MemoryUse.NONE;
        for (Old version : versions) {
            MemoryUse use = version.unit.linkedImage().memory();
            sum = new MemoryUse(sum.code() + use.code(), sum.constants() + use.constants(), sum.data() + use.data());
        }
        return sum;
    }
}
