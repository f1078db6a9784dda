package dev.tenon.tests.stress;

import static dev.tenon.tests.support.Calls.callInt;

import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.tests.api.Watchdog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The life of a library that no other worker touches and that gets no faults, in a session that they all share. Whatever
 * they do, and whatever interrupts come, every step of it must succeed.
 */
final class Solo {
    private static final List<Piece.Kind> LINKED_KINDS = List.of(
            Piece.Kind.PLAIN,
            Piece.Kind.OBJECT,
            Piece.Kind.MEMBER,
            Piece.Kind.LAZY,
            Piece.Kind.LAZY_MEMBER,
            Piece.Kind.REPLACEABLE,
            Piece.Kind.INLINE_STATIC,
            Piece.Kind.INLINE_STATIC,
            Piece.Kind.GENERATED);
    private static final int CHAIN = 4;

    private final World world;
    private final Random random;

    Solo(World world, Random random) {
        this.world = world;
        this.random = random;
    }

    void play(boolean withIr) {
        Library library;
        Lease lease;
        try {
            library = world.newLibrary(world.anySession(random), "solo");
            lease = library.lease();
        } catch (IllegalStateException sessionHasClosed) {
            Faults.checkDocumented(sessionHasClosed);
            return;
        }
        List<Piece> pieces = new ArrayList<>();
        try (lease) {
            addAndCall(library, withIr, pieces);
            pieces.forEach(piece -> piece.leases.decrementAndGet());
        }
        close(library);
        pieces.forEach(world.ledger::closed);
        world.ledger.count(withIr ? "solos with IR" : "solos");
    }

    private void addAndCall(Library library, boolean withIr, List<Piece> pieces) {
        Piece last = null;
        for (Piece.Kind kind : chain(withIr)) {
            last = add(kind, library, last);
            pieces.add(last);
        }
        if (random.nextInt(4) == 0) {
            pieces.add(add(Piece.Kind.SHARED_LIBRARY, library, null));
        }
        for (Piece piece : pieces.reversed()) {
            int argument = random.nextInt(1000);
            int result = callInt(library.findOrThrow(piece.function()), argument);
            Ledger.check(result == piece.expected(argument), "a call returned " + result, piece);
        }
    }

    private List<Piece.Kind> chain(boolean withIr) {
        List<Piece.Kind> kinds = new ArrayList<>();
        random.ints(CHAIN, 0, LINKED_KINDS.size()).forEach(index -> kinds.add(LINKED_KINDS.get(index)));
        if (withIr) {
            kinds.add(random.nextBoolean() ? Piece.Kind.IR : Piece.Kind.LAZY_IR);
        }
        kinds.add(random.nextBoolean() ? Piece.Kind.DLSYM : Piece.Kind.UPCALL);
        return kinds;
    }

    private Piece add(Piece.Kind kind, Library library, Piece callee) {
        Piece piece = world.ledger.newPiece(kind, library, callee);
        piece.leases.incrementAndGet();
        world.inputs.add(piece);
        return piece;
    }

    /** It may have to wait, since the session can be closing it too. */
    private static void close(Library library) {
        while (true) {
            try {
                Ledger.check(library.closeWhenIdle(Duration.ofSeconds(Watchdog.SECONDS)), "never idle", library);
                return;
            } catch (InterruptedException e) {
                // It is asked again.
            }
        }
    }
}
