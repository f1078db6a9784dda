package dev.tenon.host.common;

import dev.tenon.host.NativeHost;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.GroupLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.ValueLayout;

/** Which results each host's calling convention returns in memory that the caller supplies. */
final class StructResults {
    private StructResults() {}

    /** The size of a function's result, or 0 if it is returned in registers. */
    static long bytesInMemory(NativeHost host, FunctionDescriptor descriptor) {
        if (!(descriptor.returnLayout().orElse(null) instanceof GroupLayout result)) {
            return 0;
        }
        long size = result.byteSize();
        boolean inRegisters;
        if (Standalone.isWindows(host)) {
            inRegisters = size == 1 || size == 2 || size == 4 || size == 8;
        } else if (host.classifier().endsWith("aarch64")) {
            inRegisters = size <= 16 || (size <= 4 * Double.BYTES && hasOnlyDoubles(result));
        } else {
            inRegisters = size <= 16;
        }
        return inRegisters ? 0 : size;
    }

    private static boolean hasOnlyDoubles(MemoryLayout layout) {
        return switch (layout) {
            case GroupLayout group -> group.memberLayouts().stream().allMatch(StructResults::hasOnlyDoubles);
            case SequenceLayout array -> hasOnlyDoubles(array.elementLayout());
            default -> layout instanceof ValueLayout.OfDouble;
        };
    }
}
