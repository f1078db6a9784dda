package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Results on disk, a file for each: the key, the result, the result's checksum, and its maker. The name only says where to look;
 * a hit needs the whole key to be equal. Files appear by renaming and never change, so processes need no lock, and
 * what a crash leaves fails its checksum. A folder that cannot be written costs only time, so it gets one warning.
 */
final class CompileCache {
    private static final int CHUNK = 1 << 16;

    /** Ends an entry that names its maker. */
    private static final long MAKER_MARK = 0x54656e6f6e4c6c76L;

    private static final int MAKER_SIZE = 3 * Long.BYTES;

    private final File folder;
    private final long limit;
    private final AtomicBoolean hasWarned = new AtomicBoolean();
    private @Nullable CacheTrimmer trimmer;

    /** A libLLVM, by its {@link FileStamp} and the checksum of its contents. */
    record Maker(long stamp, long checksum) {}

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Entry(byte[] result, @Nullable Maker maker) {}

    CompileCache(File folder, long limit) {
        this.folder = folder;
        this.limit = limit;
    }

    @Nullable
    Entry find(byte[] key) {
        File entry = entryFor(key);
        long size = entry.length() - key.length;
        if (size < Long.BYTES || size > Math.min(limit, Integer.MAX_VALUE - Long.BYTES)) {
            return null;
        }
        try (DataInputStream in = new DataInputStream(new FileInputStream(entry))) {
            if (!startsWith(in, key)) {
                return null;
            }
            byte[] rest = new byte[(int) size];
            in.readFully(rest);
            ByteBuffer words = ByteBuffer.wrap(rest);
            int end = rest.length - MAKER_SIZE;
            boolean marked = end >= Long.BYTES && words.getLong(rest.length - Long.BYTES) == MAKER_MARK;
            byte[] result = Arrays.copyOf(rest, (marked ? end : rest.length) - Long.BYTES);
            if (words.getLong(result.length) != checksum(result)) {
                return null;
            }
            var _ = entry.setLastModified(System.currentTimeMillis()); // Entries are evicted by this time.
            return new Entry(result, marked ? new Maker(words.getLong(end), words.getLong(end + Long.BYTES)) : null);
        } catch (IOException _) {
            return null;
        }
    }

    /** In nanoseconds. A file system that does not record it gives that of the last use. */
    long timeOfStoring(byte[] key) {
        try {
            return Files.readAttributes(entryFor(key).toPath(), BasicFileAttributes.class)
                    .creationTime()
                    .to(TimeUnit.NANOSECONDS);
        } catch (IOException _) {
            return Long.MIN_VALUE;
        }
    }

    private static boolean startsWith(DataInputStream in, byte[] key) throws IOException {
        byte[] chunk = new byte[CHUNK];
        for (int at = 0; at < key.length; at += CHUNK) {
            int length = Math.min(CHUNK, key.length - at);
            in.readFully(chunk, 0, length);
            if (!Arrays.equals(chunk, 0, length, key, at, at + length)) {
                return false;
            }
        }
        return true;
    }

    void store(byte[] key, byte[] result, Maker maker) {
        long size = (long) key.length + result.length + Long.BYTES + MAKER_SIZE;
        if (size > limit) {
            return;
        }
        File entry = entryFor(key);
        File draft = new File(entry + "." + Long.toHexString(System.nanoTime()) + CacheTrimmer.DRAFT_SUFFIX);
        try {
            // Whoever can write here chooses the code that runs.
            Files.createDirectories(
                    folder.toPath(),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            if (draft.createNewFile()) {
                write(draft, key, result, maker);
                Files.move(draft.toPath(), entry.toPath(), StandardCopyOption.ATOMIC_MOVE);
                trimAfterAdding(size);
            }
        } catch (IOException e) {
            var _ = draft.delete();
            warnOnce(e);
        }
    }

    private void warnOnce(IOException failure) {
        if (!hasWarned.getAndSet(true)) {
            String why = switch (failure) {
                case AccessDeniedException _ -> "Permission denied";
                case NoSuchFileException _ -> "No such file or directory";
                case FileAlreadyExistsException _ -> "Not a directory";
                case FileSystemException other when other.getReason() != null -> other.getReason();
                default -> failure.getMessage();
            };
            System.getLogger("dev.tenon.cache")
                    .log(
                            System.Logger.Level.WARNING,
                            Problem.printable("cannot write to the compile cache " + folder + ": " + why));
        }
    }

    private static void write(File file, byte[] key, byte[] result, Maker maker) throws IOException {
        try (DataOutputStream out = new DataOutputStream(new FileOutputStream(file))) {
            out.write(key);
            out.write(result);
            out.writeLong(checksum(result));
            out.writeLong(maker.stamp());
            out.writeLong(maker.checksum());
            out.writeLong(MAKER_MARK);
        }
    }

    private synchronized void trimAfterAdding(long size) {
        if (trimmer == null) {
            trimmer = new CacheTrimmer(folder, limit);
        }
        trimmer.added(size);
    }

    private File entryFor(byte[] key) {
        return new File(folder, Long.toHexString(checksum(key)) + CacheTrimmer.ENTRY_SUFFIX);
    }

    /** Two different CRCs, since these are the checksums that even the interpreter computes with the processor's help. */
    private static long checksum(byte[] bytes) {
        CRC32 high = new CRC32();
        CRC32C low = new CRC32C();
        high.update(bytes, 0, bytes.length);
        low.update(bytes, 0, bytes.length);
        return high.getValue() << Integer.SIZE | low.getValue();
    }
}
