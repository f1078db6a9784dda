package dev.tenon.core.kernel;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.VersionImage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The versions of one unit that have been replaced, until they are freed. Only the thread whose turn it is uses it. */
final class OldVersions {
    private final SessionLibrary library;
    private final LinkSession session;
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

    OldVersions(SessionLibrary library, Dispatch dispatch) {
        this.library = library;
        this.session = library.session;
        this.dispatch = dispatch;
    }

    void add(LinkUnit version) {
        versions.add(new Old(version));
    }

    /** The variables of the versions so far are not those of the current one, which has this serial. */
    void beginLine(long serial) {
        firstOfLine = serial;
    }

    MemoryUse reclaim(AddedInput input) {
        List<Old> candidates = new ArrayList<>();
        Set<AddressRange> ranges = new HashSet<>();
        List<Dispatch.Table> tables;
        session.lock(library);
        try {
            input.checkOpen();
            if (switchesStacks()) {
                return memory();
            }
            for (Old version : versions) {
                if (version.hasCode && !version.image.exposesCode() && !dispatch.leadsTo(version.unit)) {
                    candidates.add(version);
                    ranges.addAll(version.image.code());
                }
            }
            tables = new ArrayList<>(dispatch.replaced);
            dispatch.replaced.clear();
        } finally {
            session.unlock();
        }
        for (Dispatch.Table table : tables) {
            ranges.add(table.range());
        }
        try {
            Set<AddressRange> used =
                    ranges.isEmpty() ? Set.of() : session.services.linker().rangesInUse(ranges);
            tables.removeIf(table -> !used.contains(table.range()));
            // A thread that has read an old table's address may be about to jump through it.
            candidates.removeIf(version -> !Collections.disjoint(used, version.image.code())
                    || tables.stream().anyMatch(table -> table.leadsTo(version.unit)));
        } finally {
            session.lockToRead();
            dispatch.replaced.addAll(tables);
            session.unlock();
        }
        return free(input, candidates);
    }

    private boolean switchesStacks() {
        for (SessionLibrary any : session.libraries) {
            for (String name : session.services.linker().hazardsToScanning()) {
                int id = any.isRuntime ? Names.ABSENT : any.table.names.find(name);
                if (id != Names.ABSENT && any.table.importOf(id) != null) {
                    return true;
                }
            }
        }
        return false;
    }

    private MemoryUse free(AddedInput input, List<Old> unused) {
        List<Old> whole = new ArrayList<>();
        session.lock(library);
        try {
            synchronized (session.progress) {
                input.checkOpen();
                if (input.leases.any() || library.leases.any() || session.isExiting()) {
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
            session.unlock();
        }
        try {
            close(input, whole);
        } catch (Idleness.InUse leasedMeanwhile) {
            // They stay for the next time.
        }
        return memory();
    }

    /** A closed unit's shared variable lasts only while its users do. */
    private static boolean hasInheritedData(Old version) {
        return Stream.of(version.unit.shares).anyMatch(shared -> shared.closed);
    }

    private static boolean isUsedByOthers(Old version) {
        return version.unit.neededBy + version.unit.sharedBy > 0;
    }

    /** A version that goes may be the last user of an earlier one. */
    MemoryUse discard(AddedInput input) {
        for (List<Old> going = unused(input); !going.isEmpty(); going = unused(input)) {
            close(input, going);
        }
        session.lockToRead();
        dispatch.replaced.clear();
        session.unlock();
        return memory();
    }

    private List<Old> unused(AddedInput input) {
        session.lock(library);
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
            session.unlock();
        }
    }

    private void close(AddedInput input, List<Old> going) {
        if (going.isEmpty()) {
            return;
        }
        try {
            session.unloader.close(Unloader.Request.of(
                    going.stream().map(version -> version.unit).toList()));
        } finally {
            versions.removeIf(version -> version.unit.closed);
            session.lockToRead();
            input.units.removeIf(unit -> unit.closed);
            session.unlock();
        }
    }

    private MemoryUse memory() {
        MemoryUse sum = MemoryUse.NONE;
        for (Old version : versions) {
            MemoryUse use = version.unit.linkedImage().memory();
            sum = new MemoryUse(sum.code() + use.code(), sum.constants() + use.constants(), sum.data() + use.data());
        }
        return sum;
    }
}
