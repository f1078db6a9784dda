package dev.tenon.core.input;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.UnloadCleanups;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A file whose bytes are needed after it was added: it is mapped, or the system's loader will open it. */
public final class FileInUse {
    private final @Nullable Arena mapping;
    private final long cleanup;

    private final Origin origin;
    private final Path path;
    private final BasicFileAttributes before;
    private final @Nullable AtomicReference<@Nullable Runnable> release;

    FileInUse(Origin origin, Path path, BasicFileAttributes before, @Nullable Arena mapping) {
        this.origin = origin;
        this.path = path.toAbsolutePath();
        this.before = before;
        this.mapping = mapping;
        release = null;
        cleanup = mapping == null
                ? UnloadCleanups.NONE
                : UnloadCleanups.registerClose(UnloadCleanups.Stage.FILES, mapping);
    }

    private FileInUse(FileInUse owner, Runnable release) {
        origin = owner.origin;
        path = owner.path;
        before = owner.before;
        mapping = owner.mapping;
        cleanup = UnloadCleanups.NONE;
        this.release = new AtomicReference<>(release);
    }

    /** The same file for another user, whose close runs this action and leaves the mapping alone. */
    FileInUse sharedUntil(Runnable action) {
        return new FileInUse(this, action);
    }

    static BasicFileAttributes attributesOf(Origin origin, Path path) {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class);
        } catch (IOException e) {
            throw origin.error(Problem.Kind.UNREADABLE_INPUT, Input.whyUnreadable(e), e);
        }
    }

    /** A mapping outlasts the file's deletion, and its replacement by another of the same name. */
    public void checkUnchanged() {
        BasicFileAttributes now;
        try {
            now = Files.readAttributes(path, BasicFileAttributes.class);
        } catch (IOException _) {
            return;
        }
        boolean isSame = Objects.equals(now.fileKey(), before.fileKey());
        if (isSame
                ? now.size() != before.size() || !now.lastModifiedTime().equals(before.lastModifiedTime())
                : mapping == null) {
            throw changed(origin, now.size() < before.size() ? "truncated" : "rewritten");
        }
    }

    /** The JVM reports a read past the end of a mapped file that has shrunk as an {@link InternalError}. */
    public static LinkException truncated(Origin origin) {
        return changed(origin, "truncated");
    }

    private static LinkException changed(Origin origin, String how) {
        return origin.error(
                Problem.Kind.UNREADABLE_INPUT,
                "was " + how + " while it was in use",
                "hint: close its unit, and add it again");
    }

    /** May be repeated. */
    public void close() {
        Runnable action = release == null ? null : release.getAndSet(null);
        if (action != null) {
            action.run();
        } else if (release == null && mapping != null && mapping.scope().isAlive()) {
            UnloadCleanups.cancel(cleanup);
            mapping.close();
        }
    }
}
