package dev.tenon.core.kernel;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.VersionImage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The versions of one unit that have been replaced, until they are freed. Only the thread whose turn it is uses it. */
final class OldVersions {
    private final SessionLibrary library;
    private final LinkSession session;
    private final Dispatch dispatch;
    /** The oldest first. */
    private final List<Old> versions = new ArrayList<>();

    private final List<Dispatch.Table> tables = new ArrayList<>();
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

    void add(Dispatch.@Nullable Table table) {
        if (table != null) {
            tables.add(table);
        }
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
        session.lock(library);
        try {
            input.checkOpen();
            if (switchesStacks()) {
                return memory();
            }
            for (Old version : versions) {
                if (version.hasCode && !version.image.exposesCode() && !isStillCalled(version)) {
                    candidates.add(version);
                    ranges.addAll(version.image.code());
                }
            }
        } finally {
            session.unlock();
        }
        for (Dispatch.Table table : tables) {
            ranges.add(table.range());
        }
        Set<AddressRange> used =
                ranges.isEmpty() ? Set.of() : session.services.linker().rangesInUse(ranges);
        tables.removeIf(table -> !used.contains(table.range()));
        // A thread that has read an old table's address may be about to jump through it.
        candidates.removeIf(version -> !Collections.disjoint(used, version.image.code())
                || tables.stream().anyMatch(table -> table.leadsTo(version.unit)));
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

    private boolean isStillCalled(Old version) {
        Dispatch.Table table = dispatch.current();
        return table != null && table.leadsTo(version.unit);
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
                if (!version.image.hasData() && !version.image.hasExitWork() && !isUsedByOthers(version)) {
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
        } catch (Unloader.InUse leasedMeanwhile) {
            // They stay for the next time.
        }
        return memory();
    }

    private static boolean isUsedByOthers(Old version) {
        return version.unit.neededBy + version.unit.sharedBy > 0;
    }

    MemoryUse discard(AddedInput input, LinkUnit current) {
        List<Old> going = new ArrayList<>();
        session.lock(library);
        try {
            input.checkOpen();
            List<VersionImage> staying = new ArrayList<>();
            if (current.isLinked()) {
                staying.add(Objects.requireNonNull(current.linkedImage().version()));
            }
            // A version borrows only from earlier ones.
            for (Old version : versions.reversed()) {
                boolean stays = isStillCalled(version)
                        || isUsedByOthers(version)
                        || (version.unit.serial >= firstOfLine && version.image.hasExitWork())
                        || staying.stream().anyMatch(later -> later.borrowsFrom(version.image));
                if (stays) {
                    staying.add(version.image);
                } else {
                    going.add(version);
                }
            }
        } finally {
            session.unlock();
        }
        close(input, going);
        tables.clear();
        return memory();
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
