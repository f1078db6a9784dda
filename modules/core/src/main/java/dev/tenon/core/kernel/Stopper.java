package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Platform;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells platforms of one close, in the reverse of the order of starting. One that throws does not stop the rest. */
final class Stopper {
    private static final Comparator<SessionLibrary> BY_AGE = new Comparator<>() {
        @Override
        public int compare(SessionLibrary a, SessionLibrary b) {
            return Long.compare(a.firstLinked, b.firstLinked);
        }
    };

    private final List<Problem> problems = new ArrayList<>(0);
    private final List<LinkUnit> held = new ArrayList<>(0);
    private @Nullable Throwable firstCause;

    /** Keeps other closes from freeing an open unit under its destructors, until {@link #letGo}. */
    void hold(LinkUnit unit) {
        if (unit.stopper == null) {
            unit.stopper = this;
            held.add(unit);
        }
    }

    void letGo() {
        while (!held.isEmpty()) {
            held.removeLast().stopper = null;
        }
    }

    /** Runs the destructors of those of these units that were started. */
    void stop(List<LinkUnit> units) {
        List<LinkUnit> started = new ArrayList<>(units.size());
        if (!units.isEmpty()) {
            synchronized (units.getFirst().library.session.progress) {
                for (LinkUnit unit : units) {
                    if (!unit.deinitialized && unit.startGroup != null && unit.startGroup.begun) {
                        unit.deinitialized = true;
                        started.add(unit);
                    }
                }
            }
        }
        for (List<LinkUnit> share : dependentsFirst(started)) {
            SessionLibrary library = share.getFirst().library;
            share.sort(LinkUnit.LINK_ORDER);
            for (int i = library.format.platforms.size() - 1; i >= 0; i--) {
                try {
                    library.format.platforms.get(i).deinitialize(Collections.unmodifiableList(share));
                } catch (RuntimeException | Error e) {
                    record(library, e);
                }
            }
        }
    }

    /** Readies units to be released, or, if the JVM is exiting, to be left as they are. */
    void finish(List<LinkUnit> dying, boolean exiting) {
        for (List<LinkUnit> share : dependentsFirst(dying)) {
            SessionLibrary library = share.getFirst().library;
            try {
                if (library.format.hasPlatform() && exiting) {
                    library.format.platform().exit(share);
                } else if (library.format.hasPlatform()) {
                    library.format.platform().finish(share);
                }
            } catch (RuntimeException e) {
                record(library, e);
            }
        }
    }

    void announceUnloading(List<LinkUnit> units, Events events) {
        try {
            events.unloaded(units);
        } catch (LinkException failure) {
            problems.addAll(failure.problems());
            firstCause = firstCause == null ? failure.getCause() : firstCause;
        }
    }

    void announceRemoval(LinkUnit unit) {
        try {
            unit.library.units.announceRemoval(unit);
        } catch (RuntimeException | Error e) {
            record(unit.library, e);
        }
    }

    void tearDown(SessionLibrary library) {
        for (Platform platform : library.format.platforms.reversed()) {
            try {
                platform.tearDown(library);
            } catch (RuntimeException | Error e) {
                record(library, e);
            }
        }
    }

    private static List<List<LinkUnit>> dependentsFirst(List<LinkUnit> units) {
        int alike = 0;
        while (alike < units.size() && units.get(alike).library == units.getFirst().library) {
            alike++;
        }
        if (alike == units.size()) {
            return units.isEmpty() ? List.of() : List.of(new ArrayList<>(units));
        }
        Map<SessionLibrary, List<LinkUnit>> byLibrary = new LinkedHashMap<>();
        List<LinkUnit> share = null;
        for (LinkUnit unit : units) {
            if (share == null || share.getFirst().library != unit.library) {
                byLibrary.putIfAbsent(unit.library, new ArrayList<>());
                share = byLibrary.getOrDefault(unit.library, List.of());
            }
            share.add(unit);
        }
        List<SessionLibrary> libraries = new ArrayList<>(byLibrary.keySet());
        libraries.sort(BY_AGE);
        List<List<LinkUnit>> order = new ArrayList<>();
        for (SessionLibrary library : LibraryOrder.sortAsStarted(new LinkedHashSet<>(libraries))) {
            order.addFirst(byLibrary.getOrDefault(library, List.of()));
        }
        return order;
    }

    private void record(SessionLibrary library, Throwable thrown) {
        problems.add(Origin.of(library.name()).problem(Problem.Kind.UNIT_FAILED, "", "failed to stop: " + thrown));
        firstCause = firstCause == null ? thrown : firstCause;
    }

    void throwIfFailed() {
        if (!problems.isEmpty()) {
            throw new LinkException(problems, firstCause);
        }
    }
}
