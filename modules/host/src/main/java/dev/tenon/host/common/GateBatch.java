package dev.tenon.host.common;

import dev.tenon.core.link.Loaders;
import dev.tenon.host.Block;
import dev.tenon.host.CodeMemory;
import dev.tenon.host.CodeMemory.Need;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.NativeHost;
import dev.tenon.host.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One copy of the gates that {@code standalone/gates.h} describes. The code is written once. Where a gate leads is in its
 * slot, which is data, so that using a gate again changes no instruction.
 */
final class GateBatch {
    static final int GATES = 64;

    private static final int FIRST_GATE = 64;
    private static final int GATE_SIZE = 16;
    private static final int SLOT_SIZE = 16;

    // The header. Its three offsets are in the order of Windows' RUNTIME_FUNCTION.
    private static final int SLOTS = 0;
    private static final int JAVA_VM = 8;
    private static final int ERRNO_LOCATION = 16;
    private static final int SET_SPECIFIC = 24;
    private static final int DESCRIBED_START = 32;
    private static final int UNWIND_DATA = 40;
    private static final int DETACHING_KEY = 44;

    /** In JNI's {@code JNIInvokeInterface}. */
    private static final int DETACH_CURRENT_THREAD = 40;

    /** The same for every batch in the process. */
    private static volatile byte @Nullable [] template;

    private final Block code;
    private final Block slots;

    /** A function pointer. While it leads nowhere, it returns zero. */
    record Gate(long address, long slot) {
        void leadTo(long stub, long resultBytesInMemory) {
            NativeMemory.putLong(slot + Long.BYTES, resultBytesInMemory);
            NativeMemory.putLong(slot, stub);
        }

        void shut() {
            NativeMemory.putLong(slot, 0);
        }
    }

    GateBatch(NativeHost host) {
        byte[] bytes = template(host);
        CodeMemory memory = host.memory();
        List<Block> blocks = memory.allocate(
                Reach.NEAR_C_LIBRARY,
                List.of(new Need(Pool.CODE, bytes.length, 1), new Need(Pool.DATA, GATES * SLOT_SIZE, 1)));
        code = blocks.get(0);
        slots = blocks.get(1);
        try {
            slots.zero(0, slots.size());
            code.bytes().put(0, bytes).putLong(SLOTS, slots.address());
            describeFrame(Standalone.isWindows(host));
            memory.makeRunnable(List.of(code));
        } catch (RuntimeException | Error e) {
            free();
            throw e;
        }
    }

    private static byte[] template(NativeHost host) {
        byte[] bytes = template;
        if (bytes == null) {
            boolean windows = Standalone.isWindows(host);
            bytes = Standalone.code(host.classifier(), "gates");
            long javaVm = Standalone.javaVm(host);
            MemorySegment errno =
                    Linker.nativeLinker().defaultLookup().findOrThrow(windows ? "_errno" : "__errno_location");
            ByteBuffer header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            header.putLong(JAVA_VM, javaVm).putLong(ERRNO_LOCATION, errno.address());
            // The key is never deleted, so copies of Tenon that come and go would use up the process's keys.
            if (!windows && Loaders.TENON_IS_PERMANENT) {
                addDetachingKey(host, javaVm, header);
            }
            template = bytes;
        }
        return bytes;
    }

    /** A thread whose value for this key is the {@code JavaVM *} is detached as it ends. */
    private static void addDetachingKey(NativeHost host, long javaVm, ByteBuffer header) {
        long detach = NativeMemory.getLong(NativeMemory.getLong(javaVm) + DETACH_CURRENT_THREAD);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment key = arena.allocate(ValueLayout.JAVA_INT);
            if ((int) host.call(host.loader().globalAddress("pthread_key_create"), key.address(), detach, 0, 0) == 0) {
                header.putInt(
                        DETACHING_KEY,
                        NativeMemory.buffer(key.address(), Integer.BYTES).getInt(0));
                header.putLong(SET_SPECIFIC, host.loader().globalAddress("pthread_setspecific"));
            }
        }
    }

    /** Lets a profiler or a crash report see past a gate that is asking the JVM. */
    private void describeFrame(boolean windows) {
        ByteBuffer bytes = code.bytes();
        long start = bytes.getInt(DESCRIBED_START);
        int description;
        if (windows) {
            description = DESCRIBED_START;
            int fromImageBase = Math.toIntExact(code.address() - code.imageBase());
            for (int at = DESCRIBED_START; at <= UNWIND_DATA; at += Integer.BYTES) {
                bytes.putInt(at, bytes.getInt(at) + fromImageBase);
            }
        } else {
            int cie = bytes.getInt(UNWIND_DATA);
            description = cie + Integer.BYTES + bytes.getInt(cie); // The one FDE follows its CIE.
        }
        code.describeFrames(0, code.size(), new long[] {start << 32 | description}, 1, code);
    }

    Gate gate(int index) {
        return new Gate(
                code.address() + FIRST_GATE + (long) index * GATE_SIZE, slots.address() + (long) index * SLOT_SIZE);
    }

    void free() {
        code.free(0, code.size());
        slots.free(0, slots.size());
    }
}
