package dev.tenon.host.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.libc.LibC;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * A program that was started from memory, with a socket for its standard input and one pipe for what it prints. It takes no
 * thread of the JVM's. One thread at a time may use it, and any may {@link #kill} it.
 */
public final class PipedChild implements AutoCloseable {
    private static final int CLOSE_ON_EXEC = 0x80000;
    private static final int AF_UNIX = 1;
    private static final int SOCK_STREAM = 1;
    private static final int MFD_CLOEXEC = 1;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int SIGKILL = 9;
    private static final short POLLIN = 1;
    private static final short POLLOUT = 4;

    /** The descriptor under which the program finds itself. */
    private static final int PROGRAM = 3;

    // The buffer has two struct pollfd, and then what is sent or received.
    private static final int SOCKET_POLL = 0;
    private static final int OUTPUT_POLL = 8;
    private static final int EVENTS = 4;
    private static final int RETURNED_EVENTS = 6;
    private static final int DATA = 16;
    private static final int CHUNK = 32 << 10;

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(DATA + CHUNK).order(ByteOrder.nativeOrder());
    private final long address = MemorySegment.ofBuffer(buffer).address();
    private final byte[] chunk = new byte[CHUNK];
    private final Child child;
    private final int socket;
    private final int output;
    private final long[] cleanups = new long[4];

    private byte[] unsent = {};
    private int sent;
    private boolean wasReset;
    private boolean closed;

    /** Starts it through the dynamic loader, with the JVM's variables. */
    public PipedChild(String loader, byte[] program, List<String> arguments) {
        List<byte[]> words = new ArrayList<>();
        words.add("/proc/self/fd/3".getBytes(UTF_8));
        for (String argument : arguments) {
            words.add(argument.getBytes(UTF_8));
        }
        // The JVM's two ends, the program's two, and its file.
        int[] files = {-1, -1, -1, -1, -1};
        int kept = 0;
        try {
            Posix.callOrThrow("create a socket", "socketpair", AF_UNIX, SOCK_STREAM | CLOSE_ON_EXEC, 0, address);
            files[0] = buffer.getInt(0);
            files[2] = buffer.getInt(Integer.BYTES);
            Posix.callOrThrow("create a pipe", "pipe2", address, CLOSE_ON_EXEC);
            files[1] = buffer.getInt(0);
            files[3] = buffer.getInt(Integer.BYTES);
            files[4] = (int) Posix.callOrThrow("create a file in memory", "memfd_create", text("tenon"), MFD_CLOEXEC);
            write(files[4], program);
            raise(files);
            long environment = NativeMemory.getLong(Posix.call("dlsym", 0, text("environ")));
            child = new Child(loader, words, environment, files[2], 0, files[3], 1, files[3], 2, files[4], PROGRAM);
            kept = 2;
        } finally {
            for (int i = kept; i < files.length; i++) {
                if (files[i] >= 0) {
                    Posix.call("close", files[i]);
                }
            }
        }
        socket = files[0];
        output = files[1];
        buffer.putInt(SOCKET_POLL, socket).putInt(OUTPUT_POLL, output).putShort(OUTPUT_POLL + EVENTS, POLLIN);
        if (UnloadCleanups.isEnabled()) {
            cleanups[0] = cleanup("waitpid", child.id(), 0);
            cleanups[1] = cleanup("kill", child.id(), SIGKILL);
            cleanups[2] = cleanup("close", socket, 0);
            cleanups[3] = cleanup("close", output, 0);
        }
    }

    private long text(String text) {
        buffer.put(DATA, text.getBytes(UTF_8)).put(DATA + text.length(), (byte) 0);
        return address + DATA;
    }

    private void write(int file, byte[] bytes) {
        for (int done = 0; done < bytes.length; ) {
            int size = Math.min(CHUNK, bytes.length - done);
            buffer.put(DATA, bytes, done, size);
            done += (int) Posix.callOrThrow("write a file in memory", "write", file, address + DATA, size);
        }
    }

    /** In a JVM that has closed its standard streams, these could have the numbers that the program is to get. */
    private static void raise(int[] files) {
        for (int i = 0; i < files.length; i++) {
            int low = files[i];
            if (low <= PROGRAM) {
                files[i] = (int) Posix.callOrThrow("copy a descriptor", "fcntl", low, F_DUPFD_CLOEXEC, PROGRAM + 1);
                Posix.call("close", low);
            }
        }
    }

    private static long cleanup(String function, long first, long second) {
        MethodHandle call = Linker.nativeLinker()
                .downcallHandle(MemorySegment.ofAddress(Posix.addressOf(function)), LibC.mprotect$descriptor());
        return UnloadCleanups.register(UnloadCleanups.Stage.FILES, call, first, second, 0L);
    }

    /** Sends what fits at once, and leaves the rest to {@link #transfer}. */
    public void send(byte[] message) {
        unsent = message;
        sent = 0;
        sendMore();
    }

    private void sendMore() {
        int size = Math.min(CHUNK, unsent.length - sent);
        buffer.put(DATA, unsent, sent, size);
        sent += (int) Math.max(0, Posix.call("send", socket, address + DATA, size, MSG_DONTWAIT | MSG_NOSIGNAL));
        if (sent == unsent.length) {
            unsent = new byte[0];
            sent = 0;
        }
    }

    /**
     * Waits at most this long until something can be sent or received, and does that. Nothing is taken from the socket while
     * there is output, so that what the program has printed comes before its answer and before its end.
     *
     * @return false if the program has closed its end
     */
    public boolean transfer(int millis, ByteArrayOutputStream received, ByteArrayOutputStream printed) {
        buffer.putShort(SOCKET_POLL + EVENTS, unsent.length > 0 ? POLLIN | POLLOUT : POLLIN);
        int ready = (int) Posix.call("poll", address, 2, millis);
        if (ready <= 0) {
            return true;
        } else if (buffer.getShort(OUTPUT_POLL + RETURNED_EVENTS) != 0) {
            if (!read(output, printed)) {
                buffer.putInt(OUTPUT_POLL, -1);
            }
        } else if (buffer.getShort(SOCKET_POLL + RETURNED_EVENTS) == POLLOUT) {
            sendMore();
        } else if (!read(socket, received)) {
            return false;
        }
        return true;
    }

    private boolean read(int file, ByteArrayOutputStream into) {
        int size = (int) Posix.call("read", file, address + DATA, CHUNK);
        wasReset |= size < 0;
        if (size > 0) {
            buffer.get(DATA, chunk, 0, size);
            into.write(chunk, 0, size);
        }
        return size > 0;
    }

    /** For a program that has closed its end. The system resets a connection that is closed with something unread. */
    public boolean hadReadAll() {
        return unsent.length == 0 && !wasReset;
    }

    /** If it has, it is reaped. */
    public boolean hasEnded() {
        return child.hasEnded();
    }

    /** Returns when it is reaped, with its status as a shell gives it; or -1 if something else has reaped it. */
    public int kill() {
        UnloadCleanups.cancel(cleanups[1]); // Another process may get its number.
        UnloadCleanups.cancel(cleanups[0]);
        int status = child.end(0);
        int signal = status & 0x7f;
        return status == SystemProcess.UNKNOWN ? -1 : signal != 0 ? 128 + signal : status >> 8 & 0xff;
    }

    @Override
    public void close() {
        if (!closed) {
            var _ = kill();
            UnloadCleanups.cancel(cleanups[2]);
            UnloadCleanups.cancel(cleanups[3]);
            closed = true;
            Posix.call("close", socket);
            Posix.call("close", output);
        }
    }
}
