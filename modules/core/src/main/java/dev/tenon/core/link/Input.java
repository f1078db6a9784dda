package dev.tenon.core.link;

import dev.tenon.core.Problem;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Bytes to be read, with their name and, if they are a whole file, its path. */
public final class Input {
    /** The most that one object, script or shared library may hold. Archives may be larger. */
    public static final int MAX_SIZE = Integer.MAX_VALUE - 16;

    private final Origin origin;
    private final @Nullable Path path;

    // One of the two is set. Turning one into the other costs a fresh JVM more than reading a small object's header.
    private final @Nullable MemorySegment bytes;
    private final @Nullable ByteBuffer buffer;

    private volatile boolean isKept;
    private volatile @Nullable Contents contents;

    public Input(Origin origin, MemorySegment bytes, @Nullable Path path) {
        this.origin = origin;
        this.path = path;
        this.bytes = bytes;
        buffer = null;
    }

    /** A part of a file, as a little-endian buffer. */
    public Input(Origin origin, ByteBuffer buffer) {
        this.origin = origin;
        this.buffer = buffer;
        path = null;
        bytes = null;
    }

    /** Bytes that nobody will change. */
    public static Input of(Origin origin, byte[] bytes) {
        return new Input(origin, MemorySegment.ofArray(bytes), null);
    }

    /** A caller's bytes. */
    public static Input copyOf(String name, byte[] bytes) {
        return of(Origin.of(name), bytes.clone());
    }

    public static Input read(Path file) {
        return read(Origin.of(file.toString()), file);
    }

    /** Reads a file whole, so that what happens to it afterwards does not matter. */
    public static Input read(Origin origin, Path file) {
        try {
            return new Input(origin, MemorySegment.ofArray(HeapCopies.read(origin, file)), file);
        } catch (IOException e) {
            throw origin.error(Problem.Kind.UNREADABLE_INPUT, whyUnreadable(e), e);
        }
    }

    /** For a file of which little is read, by a JVM that ends soon or collects often: the mapping goes with the last use. */
    public static Input mapBriefly(Path file) {
        Origin origin = Origin.of(file.toString());
        try (FileChannel channel = FileChannel.open(file)) {
            return new Input(
                    origin, channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), Arena.ofAuto()), file);
        } catch (IOException e) {
            throw origin.error(Problem.Kind.UNREADABLE_INPUT, whyUnreadable(e), e);
        }
    }

    public static String whyUnreadable(IOException e) {
        return switch (e) {
            case NoSuchFileException absent ->
                (absent.getFile() + System.getProperty("user.dir")).contains("\ufffd")
                        ? "no such file, or its name or the current folder's is not UTF-8"
                        : "no such file";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException other when other.getReason() != null -> "cannot be read: " + other.getReason();
            default -> "cannot be read: " + (e.getMessage() == null ? e : e.getMessage());
        };
    }

    /** Marks bytes that will be read again, and notes what they hold if that is known. */
    public void remember(@Nullable Contents read) {
        contents = read;
        isKept = true;
    }

    public boolean isKept() {
        return isKept;
    }

    public @Nullable Contents remembered() {
        return contents;
    }

    public Origin origin() {
        return origin;
    }

    public @Nullable Path path() {
        return path;
    }

    public MemorySegment bytes() {
        return bytes != null ? bytes : MemorySegment.ofBuffer(buffer());
    }

    /** The bytes in little-endian order, which a fresh JVM reads twice as fast as a segment. Leave its position alone. */
    public ByteBuffer buffer() {
        if (buffer != null) {
            return buffer;
        }
        checkSize(origin, bytes().byteSize());
        return bytes().asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** What formats recognize it by. */
    public ByteBuffer head() {
        ByteBuffer head = buffer != null
                ? buffer.slice(0, Math.min(buffer.limit(), InputFormat.HEAD_SIZE))
                : bytes().asSlice(0, Math.min(bytes().byteSize(), InputFormat.HEAD_SIZE))
                        .asByteBuffer();
        return head.order(ByteOrder.LITTLE_ENDIAN);
    }

    static void checkSize(Origin origin, long size) {
        if (size > MAX_SIZE) {
            throw origin.error(Problem.Kind.UNSUPPORTED, "has " + size + " bytes; only an archive may exceed 2 GiB");
        }
    }
}
