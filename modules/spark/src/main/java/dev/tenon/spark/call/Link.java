package dev.tenon.spark.call;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.spark.code.Code;
import dev.tenon.spark.code.Declaration;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A function that is linked, in a session of its own, and the memory that its calls use. */
final class Link {
    /** A buffer that one huge value has blown up is not kept for the next task. */
    private static final long LARGEST_KEPT = 16 << 20;

    private final Declaration function;
    private final Session session;
    final String host;
    private final @Nullable ScalarEntry scalar;
    private final @Nullable BatchEntry batch;

    private final Deque<Buffer> spare = new ArrayDeque<>();

    /** Those with arguments that a batch function has moved, and has not released yet. */
    private final List<Buffer> lent = new ArrayList<>();

    private Link(Shipment shipment, Session session) throws IOException, ClassNotFoundException {
        this.session = session;
        function = shipment.function();
        host = session.classifier();
        Code code = Code.of(shipment.codeFor(host));
        Library library = code.addTo(session, function);
        MemorySegment address = library.findOrThrow(function.symbol());
        scalar = function.batch() ? null : ScalarEntry.of(library, address, function, code.mayThrow());
        batch = function.batch() ? new BatchEntry(session, address) : null;
    }

    static Link open(Shipment shipment) throws IOException, ClassNotFoundException {
        Session.Builder settings =
                Session.builder().isolated(shipment.function().isolated());
        Duration timeout = shipment.function().timeout();
        if (timeout != null) {
            settings.callTimeout(timeout);
        }
        Session session = settings.open();
        try {
            return new Link(shipment, session);
        } catch (Throwable failure) {
            close(session, shipment.function());
            throw failure;
        }
    }

    ScalarEntry scalar() {
        return Objects.requireNonNull(scalar);
    }

    BatchEntry batch() {
        return Objects.requireNonNull(batch);
    }

    synchronized Buffer takeBuffer() {
        return spare.isEmpty() ? new Buffer(session) : spare.pop();
    }

    synchronized void giveBack(Buffer buffer) {
        if (buffer.memory().byteSize() > LARGEST_KEPT) {
            buffer.free();
        }
        spare.push(buffer);
    }

    /** Sets a buffer aside until the function has released the arguments in it, and takes back those that it has. */
    synchronized void lend(Buffer arguments) {
        for (int i = lent.size() - 1; i >= 0; i--) {
            if (!BatchFrame.isLent(lent.get(i).memory())) {
                giveBack(lent.remove(i));
            }
        }
        lent.add(arguments);
    }

    /** The memory goes last, since a destructor may release arguments. */
    synchronized void close() {
        close(session, function);
        spare.forEach(Buffer::free);
        lent.forEach(Buffer::free);
    }

    /** No task is to blame for a destructor that fails. */
    private static void close(Session session, Declaration function) {
        try {
            session.close();
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(Link.class)
                    .warn("native function '{}' failed as it was unloaded", function.name(), e);
        }
    }
}
