package dev.tenon.core.input;

import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Input;
import java.lang.ref.SoftReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A mapped archive that several inputs may use, one after the other or at once. It remembers members. */
final class KeptArchive implements Archive {
    final Map<String, Object> stamp;
    final Input input;
    private final Archive archive;
    private final FileInUse mapping;

    /** Soft, since their tables must give way when the application needs the heap. */
    private final Map<Long, SoftReference<Input>> members = new ConcurrentHashMap<>();

    private final AtomicInteger users = new AtomicInteger(1);

    /** Takes the mapping over. The caller is its first user. */
    KeptArchive(Map<String, Object> stamp, Input input, Archive archive, FileInUse mapping) {
        this.stamp = stamp;
        this.archive = archive;
        this.mapping = mapping;
        this.input = input;
        input.remember(this);
    }

    long size() {
        return input.bytes().byteSize();
    }

    void use() {
        users.incrementAndGet();
    }

    void release() {
        if (users.decrementAndGet() == 0) {
            mapping.close();
        }
    }

    /** One user's hold on it, whose closing releases it. */
    FileInUse hold() {
        return mapping.sharedUntil(new Runnable() {
            @Override
            public void run() {
                release();
            }
        });
    }

    @Override
    public @Nullable Index index() {
        return archive.index();
    }

    @Override
    public long[] members() {
        return archive.members();
    }

    @Override
    public Input member(long key) {
        SoftReference<Input> kept = members.get(key);
        Input known = kept == null ? null : kept.get();
        if (known == null) {
            known = archive.member(key);
            known.remember(null);
            members.put(key, new SoftReference<>(known));
        }
        return known;
    }
}
