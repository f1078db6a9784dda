package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.Input;
import dev.tenon.core.link.SecondCore;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * The memory of one link's large segments and tables, which a server's next link takes over. Allocating it anew would have
 * the heap grow, and its pages faulted in, for link after link.
 */
final class LargeBuffers {
    private static final int LARGE = 512 << 10;

    /** Weak, so that a server that rests gives them back. */
    private static final List<WeakReference<byte[]>> SPARE = new ArrayList<>();

    private final List<byte[]> taken = new ArrayList<>();

    /** Zeros, little-endian. */
    ByteBuffer take(long size) {
        if (size < LARGE) {
            return Tables.of(size);
        }
        byte[] bytes = spare(size);
        if (bytes.length == 0) {
            // A little more, since a program grows as it is edited.
            bytes = Tables.of(Math.max(size, Math.min(size + size / 32, Input.MAX_SIZE)))
                    .array();
        }
        synchronized (this) {
            taken.add(bytes);
        }
        return ByteBuffer.wrap(bytes).slice(0, (int) size).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Empty if none fits. */
    private static byte[] spare(long size) {
        synchronized (SPARE) {
            for (Iterator<WeakReference<byte[]>> all = SPARE.iterator(); all.hasNext(); ) {
                byte[] bytes = all.next().get();
                boolean fits = bytes != null && bytes.length >= size && bytes.length <= size + size / 4;
                if (bytes == null || fits) {
                    all.remove();
                }
                if (bytes != null && fits) {
                    return bytes;
                }
            }
        }
        return new byte[0];
    }

    /** Nothing that was taken may be used after this. Another core zeroes it, if there is one to spare. */
    void handOn() {
        SecondCore.offer(new Runnable() {
            @Override
            public void run() {
                zeroAndOffer();
            }
        });
    }

    private synchronized void zeroAndOffer() {
        for (byte[] bytes : taken) {
            Arrays.fill(bytes, (byte) 0);
            synchronized (SPARE) {
                SPARE.add(new WeakReference<>(bytes));
            }
        }
        taken.clear();
    }
}
