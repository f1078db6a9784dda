package dev.tenon.host.linux;

import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** Java code that the loader calls from inside {@code dlopen}, under its lock. What it throws is kept for afterwards. */
abstract class LoaderCallback {
    private static final class Call {
        static final MethodHandle HANDLE = find();

        private static MethodHandle find() {
            try {
                return MethodHandles.lookup()
                        .findVirtual(LoaderCallback.class, "call", MethodType.methodType(void.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("call", e);
            }
        }
    }

    private @Nullable Throwable failure;

    abstract void run() throws DlHandle.Refusal;

    final long address(LinuxProcess process, Arena arena) {
        return process.callback(Call.HANDLE.bindTo(this), arena);
    }

    final void call() {
        try {
            run();
        } catch (Throwable e) {
            failure = e;
        }
    }

    final void throwIfFailed() {
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        } else if (failure instanceof DlHandle.Refusal refusal) {
            throw refusal.toFailure("cannot prepare a shared library");
        } else if (failure != null) {
            throw failure instanceof Error error ? error : new LinkageError("a callback of the loader", failure);
        }
    }
}
