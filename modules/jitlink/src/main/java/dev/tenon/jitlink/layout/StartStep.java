package dev.tenon.jitlink.layout;

import dev.tenon.core.Problem;
import org.jspecify.annotations.Nullable;

/**
 * One thing to do when a unit starts. A link only plans these. What the numbers mean depends on the action.
 *
 * @param place what to blame if a {@link Action#CHECK} fails
 */
public record StartStep(
        Action action,
        ObjectImage image,
        long address,
        long detail,
        long size,
        @Nullable Runnable task,
        Problem.@Nullable Place place) {
    public StartStep(Action action, ObjectImage image, long address, long detail, long size) {
        this(action, image, address, detail, size, null, null);
    }

    public static StartStep running(ObjectImage image, Runnable task) {
        return new StartStep(Action.RUN, image, 0, 0, 0, task, null);
    }

    public static StartStep checking(ObjectImage image, long status, Problem.Place place) {
        return new StartStep(Action.CHECK, image, status, 0, 0, null, place);
    }

    public enum Action {
        /** Copies {@code size} bytes to {@code detail}. */
        COPY,
        /** Calls an indirect function's resolver, and stores its result at {@code detail}. */
        RESOLVE,
        /** Calls each function in an array of {@code size} bytes, before any constructor. */
        PREINIT,
        /** Runs the task. It is run again if it throws a {@link VirtualMachineError}. */
        RUN,
        /** Calls a function. */
        CALL,
        CALL_EACH,
        /** Fails the start unless the int that an initializer has left at the address is 0. */
        CHECK,
        /** Has a function called at exit, before those that were registered earlier. */
        AT_EXIT,
        AT_EXIT_EACH
    }

    /** Whether the system's loader would do this before it starts any shared library. */
    public boolean isEarly() {
        return action.compareTo(Action.PREINIT) <= 0;
    }
}
