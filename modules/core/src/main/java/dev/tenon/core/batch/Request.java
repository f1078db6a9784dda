package dev.tenon.core.batch;

import dev.tenon.core.symbols.LinkUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a link is for.
 *
 * @param names the exported names that are wanted; null for the whole library
 * @param unit a unit that is wanted whatever its names
 * @param fromNativeCode whether native code is waiting for it, which cannot be told that it was cancelled
 * @param inBackground whether no user has asked for it, so that units with initializers do not join it unless it needs them
 */
public record Request(
        Goal goal,
        @Nullable List<String> names,
        @Nullable LinkUnit unit,
        boolean fromNativeCode,
        boolean inBackground) {
    /** How far it goes. */
    public enum Goal {
        /** Every unit is an object, and nothing is linked. */
        MATERIALIZED,
        /** Linked, and taken back. */
        TRIAL,
        READY,
        /** Ready, and the caller goes on to start it. */
        INITIALIZED
    }

    public static Request forNames(Goal goal, List<String> names) {
        return new Request(goal, names, null, false, false);
    }

    public static Request forLibrary(Goal goal) {
        return new Request(goal, null, null, false, false);
    }

    public static Request forUnit(LinkUnit unit) {
        return new Request(Goal.INITIALIZED, List.of(), unit, false, false);
    }

    public static Request inBackground(LinkUnit unit) {
        return new Request(Goal.INITIALIZED, List.of(), unit, false, true);
    }

    public Request asFromNativeCode() {
        return new Request(goal, names, unit, true, inBackground);
    }
}
