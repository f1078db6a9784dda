package dev.tenon.core.kernel;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.spi.LazyFailureHandler;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Takes the first calls of a session's lazy functions, on whichever thread makes them. */
final class LazyCalls {
    private final LinkSession session;
    private final @Nullable LazyFailureHandler handler;
    private final Map<Long, Target> targets = new ConcurrentHashMap<>();
    private volatile long entry;
    private volatile long binder;

    /** One front of a body. */
    private record Target(LazyBody lazy, int front) {}

    LazyCalls(LinkSession session, @Nullable LazyFailureHandler handler) {
        this.session = session;
        this.handler = handler;
    }

    /** Called before a lazy input is declared, with no lock held. */
    void prepare() {
        if (binder == 0) {
            entry = session.services.linker().lazyEntry();
            FunctionDescriptor descriptor =
                    FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
            try {
                MethodHandle bind = MethodHandles.lookup().bind(this, "bind", descriptor.toMethodType());
                binder = session.host.upcall(bind, descriptor).address();
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("bind", e);
            }
            session.hasLazy = true;
            session.exitHook.require(HookRegistration.Need.TENON);
        }
    }

    /** Needs the link lock. */
    StubDefinitions.Route routeTo(LazyBody lazy, int front) {
        long key = session.nextSerial();
        targets.put(key, new Target(lazy, front));
        lazy.body.input.lazyKeys.add(key);
        return new StubDefinitions.OnFirstCall(entry, binder, key);
    }

    void forget(long key) {
        targets.remove(key);
    }

    /** Nothing may be thrown from here: the caller is native code. */
    @SuppressWarnings("unused")
    private long bind(long key, long stub) {
        boolean interrupted = Thread.interrupted(); // That would cancel a compilation, and this call has to go on.
        try {
            Target target = targets.get(key);
            return target != null ? bind(target, (int) stub) : giveUp("a lazy function was called after it had closed");
        } catch (Throwable thrown) {
            return giveUp("a lazy call failed: " + thrown);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private long bind(Target target, int stub) {
        LinkUnit body = target.lazy().body;
        LinkUnit front;
        session.lockToRead();
        try {
            front = target.lazy().units.get(target.front());
        } finally {
            session.unlock();
        }
        String name = front.nameOf(stub);
        LinkException failure;
        try {
            return target.lazy().link(front.ids[stub], name);
        } catch (LinkException e) {
            failure = e;
        } catch (RuntimeException | Error e) {
            failure = body.origin().error(Problem.Kind.UNIT_FAILED, "could not be linked: " + e, e);
        }
        String handlerFailure = "";
        try {
            Optional<MemorySegment> instead =
                    handler == null ? Optional.empty() : handler.handle(body.library, name, failure);
            if (instead.isPresent() && instead.get().isNative() && instead.get().address() != 0) {
                return instead.get().address();
            }
        } catch (Throwable thrown) {
            handlerFailure = "\nand the handler of lazy failures threw " + thrown;
        }
        Problem call = body.origin()
                .problem(
                        Problem.Kind.UNIT_FAILED,
                        name,
                        "the first call of '" + session.host.demangle(name) + "' failed");
        return giveUp(call + "\n" + failure.getMessage() + handlerFailure);
    }

    private static long giveUp(String message) {
        System.err.println("tenon: error: " + message);
        return 0;
    }
}
