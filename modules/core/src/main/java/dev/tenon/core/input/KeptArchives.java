package dev.tenon.core.input;

import dev.tenon.core.link.CommandSessions;
import dev.tenon.core.link.Origin;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The archives that have been read, for whoever adds one again: its mapping, its index and its members' tables. A file
 * counts as unchanged while its inode's time of change is, which no program can set back.
 */
public final class KeptArchives implements CommandSessions.Archives, AutoCloseable {
    /** A file that is younger could be written again within the same tick of its file system's clock. */
    private static final long LEAST_AGE_MILLIS = 2000;

    private static final boolean HAS_CHANGE_TIMES = File.separatorChar == '/';

    /** Null unless this is a server's. */
    final @Nullable KeptPrograms programs;

    private final long limit;

    /** By the name that messages give it, and its path. The least recently used comes first. */
    private final SequencedMap<List<Object>, KeptArchive> kept = new LinkedHashMap<>();

    private long bytes;

    /** The limit is for the sum of the files' sizes. Their tables take up to as much again of the heap. */
    public KeptArchives(long limit) {
        this(limit, null);
    }

    private KeptArchives(long limit, @Nullable KeptPrograms programs) {
        this.limit = limit;
        this.programs = programs;
    }

    /** For many sessions, each of which links one program. */
    public static KeptArchives forServer(long limit) {
        return new KeptArchives(limit, new KeptPrograms());
    }

    /** What tells that a file is still the same; null if that cannot be told, or the file is not to be kept. */
    @Nullable
    Map<String, Object> stampOf(Path file) {
        if (limit == 0 || !HAS_CHANGE_TIMES || file.toFile().length() > limit) {
            return null;
        }
        // Only opening a file makes NFS ask its server.
        try (InputStream _ = new FileInputStream(file.toFile())) {
            Map<String, Object> stamp = Files.readAttributes(file, "unix:dev,ino,size,ctime");
            long changed = ((FileTime) Objects.requireNonNull(stamp.get("ctime"))).toMillis();
            return changed < System.currentTimeMillis() - LEAST_AGE_MILLIS ? stamp : null;
        } catch (IOException _) {
            return null;
        }
    }

    /** An archive that the caller is then a user of; or null. */
    synchronized @Nullable KeptArchive find(Origin origin, Path file, @Nullable Map<String, Object> stamp) {
        List<Object> key = List.of(origin.file(), file);
        KeptArchive known = kept.remove(key);
        if (known != null && known.stamp.equals(stamp)) {
            kept.put(key, known);
            known.use();
            return known;
        } else if (known != null) {
            drop(known);
        }
        return null;
    }

    synchronized void add(Origin origin, Path file, KeptArchive archive) {
        if (archive.size() > limit) {
            return;
        }
        KeptArchive replaced = kept.put(List.of(origin.file(), file), archive);
        archive.use();
        bytes += archive.size();
        if (replaced != null) {
            drop(replaced);
        }
        while (bytes > limit) {
            drop(kept.pollFirstEntry().getValue());
        }
    }

    private void drop(KeptArchive archive) {
        bytes -= archive.size();
        archive.release();
    }

    @Override
    public synchronized long bytes() {
        return bytes;
    }

    @Override
    public synchronized void close() {
        while (!kept.isEmpty()) {
            drop(kept.pollFirstEntry().getValue());
        }
    }
}
