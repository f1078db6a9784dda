package dev.tenon.platform.coff.read;

import java.nio.ByteBuffer;

/** Java has no instruction for it, but loads that depend on nothing are under way at once. */
final class Prefetch {
    private static final int CACHE_LINE = 64;

    /** Hardly ever written, but the compiler cannot know that, and so keeps the loads. */
    @SuppressWarnings("unused")
    private static int sink;

    private Prefetch() {}

    /** Brings a range into the cache that is about to be read in small steps, which would wait for each line in turn. */
    static void range(ByteBuffer bytes, int from, int end) {
        int sum = 0;
        for (int line = 0; line < (end - from) / CACHE_LINE; line++) {
            sum += bytes.get(from + line * CACHE_LINE);
        }
        if (sum == Integer.MIN_VALUE) {
            sink = sum;
        }
    }
}
