package dev.tenon.jitlink.exec;

import dev.tenon.core.NativeException;
import dev.tenon.host.Executor;
import dev.tenon.host.HostRuntime;
import dev.tenon.jitlink.exec.Guard.Thrown;
import java.lang.foreign.Arena;

/**
 * Turns what a guard has stopped into a Java exception, and has the runtime that threw it end it. That must happen on
 * the thread that threw, to which a virtual thread is still pinned by the guard's frame or by the kernel.
 */
final class CaughtExceptions {
    private static final String TYPE_NAME = "typeinfo name for ";
    /** An exception whose destructor throws another like itself would never end. */
    private static final int MOST_NESTED = 4;

    private final Executor executor;
    private final LinkedThrowers linked;
    private final long call;
    private final long findThrower;
    private final long end;
    private final long free;

    /** Links the helpers. No lock may be held. */
    CaughtExceptions(Execution execution) {
        HostRuntime runtime = execution.runtime();
        executor = execution.executor();
        linked = new LinkedThrowers(execution.session());
        call = runtime.helper(Guard.CALL);
        findThrower = runtime.helper("__tenon_guard_find_thrower");
        end = runtime.helper("__tenon_guard_end");
        free = runtime.function("free");
    }

    NativeException take(Thrown thrown) {
        return take(thrown, 0);
    }

    private NativeException take(Thrown thrown, int depth) {
        try (Arena arena = executor.confinedArena()) {
            Thrown byDestructor = new Thrown(executor, arena);
            if (thrown.exception() != 0) {
                Guard.call(executor, call, byDestructor, end, thrown.address, throwerOf(thrown, arena), 0);
            }
            NativeException caught = describe(thrown);
            if (!byDestructor.isEmpty() && depth < MOST_NESTED) {
                caught.addSuppressed(take(byDestructor, depth + 1));
            }
            return caught;
        }
    }

    /** Makes a {@code struct thrower}. */
    private long throwerOf(Thrown thrown, Arena arena) {
        long thrower = arena.allocate(3L * Long.BYTES, Long.BYTES).address();
        long linkedCode = executor.call(findThrower, thrown.exception(), thrower, 0, 0);
        LinkedThrowers.Thrower found = linkedCode == 0 ? null : linked.at(linkedCode);
        if (found != null) {
            executor.putLong(thrower, found.code().start());
            executor.putLong(thrower + Long.BYTES, found.code().end());
            executor.putLong(thrower + 2L * Long.BYTES, found.getGlobals());
        }
        return thrower;
    }

    private NativeException describe(Thrown thrown) {
        String type = executor.getString(thrown.type());
        String what = executor.getString(thrown.what());
        executor.call(free, thrown.type(), 0, 0, 0);
        executor.call(free, thrown.what(), 0, 0, 0);
        boolean isPlain = type.contains(" ") || type.contains("::");
        String shown = isPlain ? type : executor.demangle("_ZTS" + type);
        return new NativeException(shown.startsWith(TYPE_NAME) ? shown.substring(TYPE_NAME.length()) : type, what);
    }
}
