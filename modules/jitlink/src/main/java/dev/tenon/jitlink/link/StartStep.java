package dev.tenon.jitlink.link;

import dev.tenon.host.NativeMemory;
import dev.tenon.jitlink.runtime.MainArguments;
import org.jspecify.annotations.Nullable;

/** One thing to do when a unit starts. What the numbers mean depends on the action. */
public record StartStep(
        Action action,
        ObjectImage image,
        long address,
        long detail,
        long size,
        @Nullable Runnable task) {
    public StartStep(Action action, ObjectImage image, long address, long detail, long size) {
        this(action, image, address, detail, size, null);
    }

    public static StartStep running(ObjectImage image, Runnable task) {
        return new StartStep(Action.RUN, image, 0, 0, 0, task);
    }

    public enum Action {
        /** Copies {@code size} bytes to {@code detail}. */
        COPY,
        /** Calls a resolver, and stores its result at {@code detail}. */
        RESOLVE,
        /** Calls each function in an array of {@code size} bytes, before any constructor. */
        PREINIT,
        /** Runs the task. */
        RUN,
        /** Calls a function. */
        CALL,
        CALL_EACH,
        /** Has a function called at exit, before those that were registered earlier. */
        AT_EXIT,
        AT_EXIT_EACH
    }

    /** Whether the system's loader would do this before it starts any shared library. */
    boolean isEarly() {
        return action.compareTo(Action.PREINIT) <= 0;
    }

    /** Takes a step that {@link #isEarly}. */
    public void takeEarly(LinkContext context) {
        if (action == Action.COPY) {
            NativeMemory.segment(detail, size).copyFrom(NativeMemory.segment(address, size));
        } else if (action == Action.RESOLVE) {
            NativeMemory.putLong(detail, context.host().callResolver(address));
        } else {
            MainArguments arguments = context.arguments();
            for (long at = address; at < address + size; at += Long.BYTES) {
                context.host()
                        .call(
                                NativeMemory.getLong(at),
                                arguments.count(),
                                arguments.vector(),
                                arguments.environment(),
                                0);
            }
        }
    }
}
