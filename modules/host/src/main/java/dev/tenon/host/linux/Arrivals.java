package dev.tenon.host.linux;

import dev.tenon.host.Arrival;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes hold of the libraries that a group has brought, and has each hold those that it needs. */
final class Arrivals {
    private Arrivals() {}

    /**
     * Returns them, each with the group as a user.
     *
     * @param lazyScope the group's name, if a first call may yet look a function up in it
     */
    static List<ResidentLibrary> admit(LinuxProcess process, List<Arrival> arrivals, @Nullable String lazyScope) {
        List<ResidentLibrary> admitted = new ArrayList<>(arrivals.size());
        for (Arrival arrival : arrivals) {
            ResidentLibrary resident = Residents.in(process).open(arrival.name(), arrival);
            if (resident != null) {
                resident.acquire();
                admitted.add(resident);
                if (arrival.copy() instanceof AnonymousFile file && file.staysOpen()) {
                    resident.keepOpen(file);
                } else if (arrival.copy() != null) {
                    arrival.copy().close();
                }
            }
        }
        for (ResidentLibrary resident : admitted) {
            for (String name : resident.arrival == null ? List.<String>of() : resident.arrival.needs()) {
                need(process, resident, name);
            }
            if (lazyScope != null) {
                need(process, resident, lazyScope);
            }
        }
        return admitted;
    }

    /** Libraries that need each other would never let go. The loader still unloads them together. */
    private static void need(LinuxProcess process, ResidentLibrary user, String name) {
        ResidentLibrary needed = Residents.in(process).open(name, null);
        if (needed != null && !reaches(needed, user, new ArrayList<>())) {
            user.needs.add(needed);
            needed.acquire();
        }
    }

    private static boolean reaches(ResidentLibrary from, ResidentLibrary to, List<ResidentLibrary> seen) {
        if (!seen.contains(from)) {
            seen.add(from);
            for (ResidentLibrary next : from.needs) {
                var _ = reaches(next, to, seen);
            }
        }
        return seen.contains(to);
    }
}
