package dev.tenon.host.linux;

import dev.tenon.host.Arrival;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The libraries that Tenon holds, for all sessions. Guarded by the process's loader lock. */
final class Residents {
    private final Map<Long, ResidentLibrary> byHandle = new HashMap<>();

    /** The loader cannot tell that a copy stands for a file. */
    private final Map<String, ResidentLibrary> copiesByFile = new HashMap<>();

    /** Closed by Tenon, and held by something else. Their keys are deleted when they turn out to have gone. */
    private final List<ResidentLibrary> leaving = new ArrayList<>();

    private final LinuxProcess process;

    private Residents(LinuxProcess process) {
        this.process = process;
    }

    static Residents in(LinuxProcess process) {
        Residents known = process.attached(Residents.class);
        return known != null ? known : process.attach(Residents.class, new Residents(process));
    }

    @Nullable
    ResidentLibrary of(long handle) {
        return byHandle.get(handle);
    }

    /** The one that is loaded under this name, which Tenon holds from now on; or null if none is. */
    @Nullable
    ResidentLibrary open(String name, @Nullable Arrival arrival) {
        DlHandle library = DlHandle.tryOpen(process, name, DlHandle.RTLD_NOLOAD);
        ResidentLibrary known = library == null ? null : of(library.handle());
        if (library == null || known != null) {
            if (library != null) {
                library.close();
            }
            return known;
        }
        ResidentLibrary resident = new ResidentLibrary(library, name, arrival);
        byHandle.put(library.handle(), resident);
        if (arrival != null && arrival.copy() != null && arrival.file() != null) {
            copiesByFile.put(identityOf(arrival.file()), resident);
        }
        return resident;
    }

    /** The copy that stands for the file that is at this path now, if there is one that can still be used. */
    @Nullable
    ResidentLibrary copyOf(Path file) {
        ResidentLibrary copy = copiesByFile.isEmpty() ? null : copiesByFile.get(identityOf(file));
        return copy == null || copy.isSpent() ? null : copy;
    }

    /** Nothing keeps a copied file's inode from being used again, so its time counts too. */
    static String identityOf(Path file) {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            return now.fileKey() + " " + now.size() + " "
                    + now.lastModifiedTime().to(TimeUnit.NANOSECONDS);
        } catch (IOException deleted) {
            return file.toString();
        }
    }

    void remove(ResidentLibrary resident) {
        byHandle.remove(resident.library.handle());
        if (resident.arrival != null && resident.arrival.copy() != null && resident.arrival.file() != null) {
            copiesByFile.values().remove(resident);
        }
    }

    void noteLeaving(ResidentLibrary resident) {
        if (!leaving.contains(resident)) {
            leaving.add(resident);
        }
    }

    /** Must come before any load, which could take the addresses of one that has gone. */
    void forgetThoseGone() {
        for (int i = leaving.size() - 1; i >= 0; i--) {
            ResidentLibrary resident = leaving.get(i);
            if (!resident.isLoaded()) {
                leaving.remove(i);
                RegistryUsers.in(process).load().forget(resident.extent.start(), resident.extent.end());
                RegistryUsers.in(process).removeUser();
            }
        }
    }
}
