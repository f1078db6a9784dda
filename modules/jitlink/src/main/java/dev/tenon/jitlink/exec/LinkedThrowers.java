package dev.tenon.jitlink.exec;

import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SessionContext;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.jitlink.layout.ObjectImage;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds a C++ or Rust runtime among linked objects. Each library may have its own, from an archive. */
final class LinkedThrowers {
    private static final String GET_GLOBALS = "__cxa_get_globals";
    /** Part of a name, in either of Rust's manglings. The crate that throws is not the one that has this function. */
    private static final String TESTS_PANIC_COUNT = "11panic_count17is_zero_slow_path";

    private final SessionContext session;
    /** Saves a program that throws often from taking the link lock each time. */
    private final Map<Long, Thrower> known = new ConcurrentHashMap<>();

    /**
     * What guard.h says.
     *
     * @param unit the one that threw
     * @param getGlobals 0 if it has no such name
     */
    record Thrower(WeakReference<BatchUnit> unit, AddressRange code, long getGlobals) {
        boolean isGone() {
            BatchUnit thrower = unit.get();
            return thrower == null || thrower.isDying();
        }
    }

    LinkedThrowers(SessionContext session) {
        this.session = session;
    }

    /** The runtime that has code at this address; null if that is not in an object of the session. */
    @Nullable
    Thrower at(long address) {
        Thrower thrower = known.get(address);
        if (thrower != null && !thrower.isGone()) {
            return thrower;
        }
        known.values().removeIf(Thrower::isGone);
        List<? extends BatchUnit> units = session.linkedUnits();
        for (BatchUnit unit : units) {
            if (unit.image() instanceof ObjectImage image && image.owns(address)) {
                Thrower found = describe(unit, image, units);
                known.put(address, found);
                return found;
            }
        }
        return null;
    }

    private static Thrower describe(BatchUnit unit, ObjectImage image, List<? extends BatchUnit> units) {
        WeakReference<BatchUnit> reference = new WeakReference<>(unit);
        for (int entry = 0; entry < unit.entries(); entry++) {
            if (unit.nameOf(entry).equals(GET_GLOBALS) && BatchUnit.isAddress(unit.addressOf(entry))) {
                return new Thrower(reference, codeOf(image), unit.addressOf(entry));
            }
        }
        for (BatchUnit other : units) {
            if (((PlatformUnit) other).library().equals(((PlatformUnit) unit).library())
                    && other.image() instanceof ObjectImage standard
                    && testsPanicCount(other)) {
                return new Thrower(reference, codeOf(standard), 0);
            }
        }
        // The whole runtime is in this object, with no global names, as after link-time optimization.
        return new Thrower(reference, codeOf(image), 0);
    }

    private static boolean testsPanicCount(BatchUnit unit) {
        for (int entry = 0; entry < unit.entries(); entry++) {
            if (SymbolList.isDefinition(unit.flagsOf(entry))
                    && unit.nameOf(entry).contains(TESTS_PANIC_COUNT)) {
                return true;
            }
        }
        return false;
    }

    private static AddressRange codeOf(ObjectImage image) {
        return image.codeRanges().getLast();
    }
}
