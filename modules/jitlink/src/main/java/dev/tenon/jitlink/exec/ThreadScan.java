package dev.tenon.jitlink.exec;

import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.NoProof;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Asks thread_scan.c which ranges of memory the process's threads are in. */
public final class ThreadScan {
    /** The helper keeps its state in one place. */
    private static final Object ONE_AT_A_TIME = new Object();

    private ThreadScan() {}

    /** The ranges are apart or equal. */
    public static Set<AddressRange> rangesInUse(Execution execution, Set<AddressRange> ranges) {
        long scan = execution.runtime().helper("__tenon_scan_threads");
        List<AddressRange> sorted = new ArrayList<>(ranges);
        sorted.sort(Comparator.comparingLong(AddressRange::start));
        try (Arena arena = execution.executor().confinedArena()) {
            MemorySegment table = arena.allocate(ValueLayout.JAVA_LONG, 2L * sorted.size());
            MemorySegment used = arena.allocate(sorted.size());
            fill(table, sorted);
            synchronized (ONE_AT_A_TIME) {
                check((int) execution.executor().call(scan, table.address(), sorted.size(), used.address(), 0));
            }
            Set<AddressRange> inUse = new HashSet<>();
            for (int i = 0; i < sorted.size(); i++) {
                if (used.get(ValueLayout.JAVA_BYTE, i) != 0) {
                    inUse.add(sorted.get(i));
                }
            }
            return inUse;
        }
    }

    /** The verdicts of ranges.h. */
    private static void check(int verdict) {
        switch (verdict) {
            case 0 -> {}
            case 1 -> throw new NoProof("the system hides its threads, as gVisor and qemu-user do", true);
            case 2 -> throw new NoProof("a thread or the list of them could not be read", false);
            case 3 -> throw new NoProof("every real-time signal is in use", false);
            case 4 -> throw new NoProof("a running thread blocks signals, or did not answer one", false);
            default -> throw new NoProof("a thread is on a stack that is not its own", false);
        }
    }

    private static void fill(MemorySegment table, List<AddressRange> sorted) {
        for (int i = 0; i < sorted.size(); i++) {
            table.setAtIndex(ValueLayout.JAVA_LONG, 2L * i, sorted.get(i).start());
            table.setAtIndex(ValueLayout.JAVA_LONG, 2L * i + 1, sorted.get(i).end());
        }
    }
}
