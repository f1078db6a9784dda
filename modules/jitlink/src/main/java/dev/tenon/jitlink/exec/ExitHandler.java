package dev.tenon.jitlink.exec;

import dev.tenon.host.Executor;
import dev.tenon.host.UnitRecord;
import java.util.ArrayList;
import java.util.List;

/** A {@code struct handler} of handler_list.h: a function that a unit has registered, and its argument. */
record ExitHandler(long address, long function, long argument) {
    // The values of enum turn.
    static final long AT_CLOSE = 0;
    static final long WITH_MEMORY = 1;
    static final long AFTER_THREADS = 2;

    private static final int FUNCTION = 8;
    private static final int ARGUMENT = 16;

    /** A unit's handlers, the newest first. */
    static List<ExitHandler> allOf(UnitRecord record, Executor executor) {
        List<ExitHandler> handlers = new ArrayList<>();
        for (long at = record.newestHandler(); at != 0; at = executor.getLong(at)) {
            handlers.add(new ExitHandler(at, executor.getLong(at + FUNCTION), executor.getLong(at + ARGUMENT)));
        }
        return handlers;
    }

    void replaceFunction(long replacement, Executor executor) {
        executor.putLong(address + FUNCTION, replacement);
    }
}
