package dev.tenon.platform.elf.executable;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SecondCore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Writes a file from its pieces, through one buffer, so that small pieces share a system call. */
final class OutputFile {
    private static final int BUFFER_SIZE = 256 << 10;

    /** A longer gap is left as a hole. */
    private static final int LONGEST_PADDING = 4096;

    private static final byte[] ZEROS = new byte[LONGEST_PADDING];
    private static final Queue<ByteBuffer> BUFFERS = new ConcurrentLinkedQueue<>();

    private final List<Piece> pieces = new ArrayList<>();

    private record Piece(long offset, ByteBuffer bytes) implements Comparable<Piece> {
        @Override
        public int compareTo(Piece other) {
            return Long.compare(offset, other.offset);
        }
    }

    /** Takes the bytes up to the buffer's limit, whatever its position. */
    void add(long offset, ByteBuffer bytes) {
        if (bytes.limit() > 0) {
            pieces.add(new Piece(offset, bytes));
        }
    }

    /** Begins to write on another core, if there is one. */
    FutureTask<?> startWritingTo(Path file) {
        FutureTask<?> writing = new FutureTask<>(
                new Runnable() {
                    @Override
                    public void run() {
                        writeTo(file);
                    }
                },
                true);
        SecondCore.offer(writing);
        return writing;
    }

    void writeTo(Path file) {
        pieces.sort(null);
        ByteBuffer spare = BUFFERS.poll();
        ByteBuffer buffer = spare == null ? ByteBuffer.allocateDirect(BUFFER_SIZE) : spare.clear();
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.CREATE)) {
            long start = pieces.getFirst().offset();
            for (Piece piece : pieces) {
                long gap = piece.offset() - start - buffer.position();
                if (gap > Math.min(LONGEST_PADDING, buffer.remaining())) {
                    var _ = flush(buffer, channel, start);
                    start = piece.offset();
                } else {
                    buffer.put(ZEROS, 0, (int) gap);
                }
                for (int at = 0, length; at < piece.bytes().limit(); at += length) {
                    start = buffer.hasRemaining() ? start : flush(buffer, channel, start);
                    length = Math.min(buffer.remaining(), piece.bytes().limit() - at);
                    buffer.put(buffer.position(), piece.bytes(), at, length).position(buffer.position() + length);
                }
            }
            var _ = flush(buffer, channel, start);
        } catch (IOException e) {
            throw Origin.of(file.toString())
                    .error(
                            Problem.Kind.HOST_FAILURE,
                            "cannot be written: " + e.getMessage(),
                            "hint: set TMPDIR to a folder that has room for the program");
        } finally {
            BUFFERS.add(buffer);
        }
    }

    /** Returns once such a writing is done, and does it if no other core has begun. */
    static void finish(FutureTask<?> writing) {
        writing.run();
        while (!writing.isDone()) {
            LockSupport.parkNanos(50_000);
        }
        if (writing.state() == Future.State.FAILED) {
            throw writing.exceptionNow() instanceof RuntimeException known
                    ? known
                    : new IllegalStateException(writing.exceptionNow());
        }
    }

    /** Returns where the bytes ended. */
    private static long flush(ByteBuffer buffer, FileChannel channel, long start) throws IOException {
        long at = start;
        for (buffer.flip(); buffer.hasRemaining(); ) {
            at += channel.write(buffer, at);
        }
        buffer.clear();
        return at;
    }
}
