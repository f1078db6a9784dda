package dev.tenon.host.linux;

import dev.tenon.host.Arrival;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The libraries that Tenon holds, for all sessions. Guarded by {@link LinkMap#LOCK}. */
final class Residents {
    private static final Map<Long, ResidentLibrary> BY_HANDLE = new HashMap<>();

    /** The loader cannot tell that a copy stands for a file. */
    private static final Map<String, ResidentLibrary> COPIES_BY_FILE = new HashMap<>();

    private Residents() {}

    static @Nullable ResidentLibrary of(long handle) {
        return BY_HANDLE.get(handle);
    }

    /** The one that is loaded under this name, which Tenon holds from now on; or null if none is. */
    static @Nullable ResidentLibrary open(String name, @Nullable Arrival arrival) {
        DlHandle library = DlHandle.tryOpen(name, DlHandle.RTLD_NOLOAD);
        ResidentLibrary known = library == null ? null : of(library.handle());
        if (library == null || known != null) {
            if (library != null) {
                library.close();
            }
            return known;
        }
        ResidentLibrary resident = new ResidentLibrary(library, name, arrival);
        BY_HANDLE.put(library.handle(), resident);
        if (arrival != null && arrival.copy() != null && arrival.file() != null) {
            COPIES_BY_FILE.put(identityOf(arrival.file()), resident);
        }
        return resident;
    }

    /** The copy that stands for the file that is at this path now, if there is one that can still be used. */
    static @Nullable ResidentLibrary copyOf(Path file) {
        ResidentLibrary copy = COPIES_BY_FILE.isEmpty() ? null : COPIES_BY_FILE.get(identityOf(file));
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

    static void remove(ResidentLibrary resident) {
        BY_HANDLE.remove(resident.library.handle());
        if (resident.arrival != null && resident.arrival.copy() != null && resident.arrival.file() != null) {
            COPIES_BY_FILE.values().remove(resident);
        }
    }
}
