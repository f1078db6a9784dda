package dev.tenon.core.live;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.spi.LazyFailureHandler;
import dev.tenon.core.support.Interrupts;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.SessionCore;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes the first calls of a session's lazy functions, on whichever thread makes them. */
final class LazyCalls implements LazyBody.Router {
    /** A call that gives up ends the process, so it waits this often, and this long each time, for memory to come back. */
    private static final int PAUSES_FOR_MEMORY = 100;

    private static final long PAUSE_NANOS = 50_000_000;

    /** The answer that makes lazy.c end the process. Zero is what any upcall returns once the JVM has stopped. */
    private static final long GIVE_UP = 1;

    private final SessionCore session;
    private final Linkings linkings;
    private final @Nullable LazyFailureHandler handler;
    private final Map<Long, Target> targets = new ConcurrentHashMap<>();
    private final long entry;
    private final long binder;

    private record Target(LazyBody lazy, StubUnit stubs, AtomicReference<@Nullable Problem> latest) {
        /** Code that has failed to start gives the very same problem each time, and waiting for memory cannot mend it. */
        @SuppressWarnings("ReferenceEquality")
        boolean isNew(LinkException failure) {
            Problem first =
                    failure.problems().isEmpty() ? null : failure.problems().getFirst();
            return latest.getAndSet(first) != first;
        }
    }

    /** No lock may be held. */
    LazyCalls(SessionCore session, Linkings linkings, @Nullable LazyFailureHandler handler) {
        this.session = session;
        this.linkings = linkings;
        this.handler = handler;
        entry = session.platforms.linker().lazyEntry();
        FunctionDescriptor descriptor =
                FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
        try {
            MethodHandle bind = MethodHandles.lookup().bind(this, "bind", descriptor.toMethodType());
            binder = session.host.upcall(bind, descriptor).address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("bind", e);
        }
    }

    @Override
    public StubDefinitions.OnFirstCall newRoute() {
        return new StubDefinitions.OnFirstCall(entry, binder, session.lock.nextSerial());
    }

    @Override
    public void connect(LazyBody lazy, StubUnit stubs) {
        targets.put(
                ((StubDefinitions.OnFirstCall) stubs.route).key(), new Target(lazy, stubs, new AtomicReference<>()));
    }

    @Override
    public void disconnect(StubUnit stubs) {
        targets.remove(((StubDefinitions.OnFirstCall) stubs.route).key());
    }

    @Override
    public Linkings linkings() {
        return linkings;
    }

    /** Nothing may be thrown from here: the caller is native code. */
    @SuppressWarnings("unused")
    private long bind(long key, long stub) {
        boolean interrupted = false;
        try {
            for (int pauses = 0; ; pauses++) {
                boolean last = pauses == PAUSES_FOR_MEMORY;
                try {
                    return Pinning.isNeeded()
                            ? Pinning.call(() -> bind(key, (int) stub, last))
                            : bind(key, (int) stub, last);
                } catch (OutOfMemoryError shortage) {
                    if (last) {
                        throw shortage;
                    }
                    interrupted |= Thread.interrupted();
                    LockSupport.parkNanos(pauses == 0 ? 0 : PAUSE_NANOS);
                }
            }
        } catch (Throwable thrown) {
            return giveUp("a lazy call failed: " + thrown);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** A lack of memory is thrown, for another try. On the last one it goes to the handler, like any failure. */
    private long bind(long key, int stub, boolean last) {
        Target target = targets.get(key);
        if (target == null) {
            return giveUp("a lazy function was called after it had closed");
        }
        LinkUnit body = target.lazy().body;
        String name = target.stubs().unit.nameOf(stub);
        try {
            return Interrupts.outlast(new Supplier<Long>() {
                @Override
                public Long get() {
                    return target.lazy().link(linkings, target.stubs().unit.ids()[stub], name);
                }
            });
        } catch (LinkException failure) {
            if (failure.getCause() instanceof OutOfMemoryError shortage
                    && !body.isLinked()
                    && !last
                    && target.isNew(failure)) {
                throw shortage;
            }
            return redirect(body, name, failure);
        } catch (RuntimeException | Error e) {
            if (e instanceof OutOfMemoryError && !last) {
                throw e;
            }
            return redirect(body, name, body.origin().error(Problem.Kind.UNIT_FAILED, "could not be linked: " + e, e));
        }
    }

    /** Asks the user's handler where a call that has failed is to go. */
    private long redirect(LinkUnit body, String name, LinkException failure) {
        String handlerFailure = "";
        try {
            Optional<MemorySegment> instead = handler == null
                    ? Optional.empty()
                    : Interrupts.outlast(() -> handler.handle(body.library.face, name, failure));
            if (instead.isPresent() && instead.get().isNative() && instead.get().address() != 0) {
                return instead.get().address();
            }
        } catch (Throwable thrown) {
            handlerFailure = "\nand the handler of lazy failures threw " + thrown;
        }
        String message = "the first call of '" + session.host.demangle(name) + "' failed";
        Problem call = body.origin().problem(Problem.Kind.UNIT_FAILED, name, message);
        return giveUp(call + "\n" + failure.getMessage() + handlerFailure);
    }

    private static long giveUp(String message) {
        System.err.println("tenon: error: " + message);
        return GIVE_UP;
    }
}
