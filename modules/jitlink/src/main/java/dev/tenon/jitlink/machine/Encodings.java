package dev.tenon.jitlink.machine;

import java.nio.ByteBuffer;

/** What can be told of code with no decoding, to compare it with other code. A wrong answer only makes equals differ. */
public interface Encodings {
    /** Knows nothing. */
    Encodings OPAQUE = new Encodings() {};

    /** Whether the four bytes at {@code field} may be a distance from their own end. Its code begins at {@code start}. */
    default boolean isDistance(ByteBuffer code, int start, int field) {
        return false;
    }

    /** How many bytes of its instruction follow a distance. */
    default int bytesAfter(ByteBuffer code, int start, int field) {
        return 0;
    }

    /** Where the code from {@code start} to {@code end} ends, less what only aligns the next function. */
    default int endWithoutPadding(ByteBuffer code, int start, int end) {
        return end;
    }
}
