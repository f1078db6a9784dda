package dev.tenon.cli;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** What the launcher and a JVM tell each other: a kind, a length and as many bytes. launcher.h has the same. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Message(char kind, byte[] bytes) {
    /** To the server: the launcher's standing, its place for the executable, its folder, the line, "--" and its variables. */
    static final char REQUEST = 'R';

    /** The server is at work. */
    static final char WAIT = 'W';

    /** A command for the launcher to run. It answers with {@link #STATUS}: a byte for that, and then the output. */
    static final char COMPILE = 'C';

    /** From the server it means that the link has failed. */
    static final char STATUS = 'S';

    static final char ERRORS = 'E';

    /** The executable, and the variables that an executor needs. */
    static final char EXECUTE = 'X';

    // From "tenon server", and answered with STATUS.
    static final char QUESTION = '?';
    static final char STOP = '!';

    private static final int HEADER_SIZE = 5;

    /** Each string ends with a zero. */
    static Message of(char kind, List<String> strings) {
        StringBuilder text = new StringBuilder();
        for (String string : strings) {
            text.append(string).append('\0');
        }
        return new Message(kind, text.toString().getBytes(StandardCharsets.UTF_8));
    }

    static Message readFrom(InputStream in) throws IOException {
        ByteBuffer header = ByteBuffer.wrap(in.readNBytes(HEADER_SIZE)).order(ByteOrder.LITTLE_ENDIAN);
        int length = header.limit() == HEADER_SIZE ? header.getInt(1) : -1;
        byte[] bytes = in.readNBytes(Math.max(length, 0));
        if (bytes.length != length) {
            throw new EOFException();
        }
        return new Message((char) header.get(0), bytes);
    }

    List<String> strings() {
        List<String> all = List.of(new String(bytes, StandardCharsets.UTF_8).split("\0", -1));
        return all.subList(0, all.size() - 1);
    }

    void writeTo(OutputStream out) throws IOException {
        out.write(ByteBuffer.allocate(HEADER_SIZE + bytes.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) kind)
                .putInt(bytes.length)
                .put(bytes)
                .array());
    }
}
