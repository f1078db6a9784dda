package dev.tenon.tests.stress;

import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Library;
import dev.tenon.tests.api.Watchdog;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Hears from every constructor and destructor, and checks what they say. It takes no lock, so that a hang is never its
 * doing.
 */
final class Ledger {
    /** In the order of the enum in {@link Inputs}. */
    private enum Event {
        STARTED,
        STOPPED,
        STOPPED_UNDER_A_CALL,
        CALLED_WHILE_NOT_STARTED,
        CALL_BACK
    }

    /** The id with which the static of an inline function reports. */
    private static final int SHARED_STATIC = 0;

    private final AtomicInteger ids = new AtomicInteger();
    private final Map<Integer, Piece> open = new ConcurrentSkipListMap<>();
    private final Map<Long, Integer> idsByObject = new ConcurrentSkipListMap<>();
    private final Map<String, Long> tally = new ConcurrentSkipListMap<>();

    /** The function that linked code knows as {@code report}. */
    final MemorySegment report;

    Ledger() {
        FunctionDescriptor descriptor = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);
        try {
            MethodHandle hear = MethodHandles.lookup().bind(this, "hear", descriptor.toMethodType());
            report = Linker.nativeLinker().upcallStub(hear, descriptor, Arena.global());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("hear", e);
        }
    }

    /** Ends the run at once, since a throw could be swallowed, or be under a native frame. */
    static void check(boolean holds, String violation, Object subject) {
        if (!holds) {
            Watchdog.abort(new AssertionError(violation + ": " + subject));
        }
    }

    Piece newPiece(Piece.Kind kind, Library library, Piece callee) {
        Piece piece = new Piece(ids.incrementAndGet(), kind, library, callee);
        open.put(piece.id, piece);
        return piece;
    }

    int hear(int number, int id, long subject) {
        Event event = Event.values()[number];
        Piece piece = open.get(id);
        check(piece != null || id == SHARED_STATIC, "code ran after its close had returned", event + " of " + id);
        switch (event) {
            case STARTED -> started(piece, id, subject);
            case STOPPED -> stopped(piece, id, subject);
            case CALL_BACK -> {
                return callBack(piece.callee, (int) subject);
            }
            default -> check(false, event.toString(), piece);
        }
        return 0;
    }

    private void started(Piece piece, int id, long object) {
        check(
                idsByObject.putIfAbsent(object, id) == null,
                "constructed over an object that was never destroyed",
                piece);
        if (piece != null) {
            check(piece.starts.incrementAndGet() == 1 || piece.kind.hasCopies(), "started twice", piece);
            piece.running.incrementAndGet();
        }
    }

    private void stopped(Piece piece, int id, long object) {
        check(idsByObject.remove(object, id), "destroyed twice, or never constructed", piece);
        if (piece != null) {
            LockSupport.parkNanos(20_000); // Time for a lease that should be refused.
            check(piece.leases.get() == 0 || piece.kind.hasCopies(), "stopped under a lease", piece);
            piece.running.decrementAndGet();
        }
    }

    private int callBack(Piece callee, int argument) {
        try {
            return callee.library
                    .find(callee.function())
                    .map(function -> callInt(function, argument))
                    .orElse(Piece.MISSING);
        } catch (RuntimeException | Error e) {
            Faults.checkDocumented(e);
            return Piece.MISSING;
        }
    }

    /** A close that covers this piece has returned, or the piece could not be added. */
    void closed(Piece piece) {
        check(piece.running.get() == 0, "a close returned before its destructor had run", piece);
        open.remove(piece.id);
    }

    void checkAllStopped() {
        check(idsByObject.isEmpty(), "never stopped", idsByObject.values());
    }

    void count(String what) {
        tally.merge(what, 1L, Long::sum);
    }

    String tally() {
        return tally.toString();
    }
}
