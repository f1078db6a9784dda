package dev.tenon.tests.stress;

import dev.tenon.core.Library;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;

/** A library that all workers share. It only ever needs older ones, so closing the newest first must succeed. */
record Tenant(int serial, Library library, Queue<Piece> pieces, Set<Integer> linkedAgainst) {
    Tenant(int serial, Library library) {
        this(serial, library, new ConcurrentLinkedQueue<>(), new ConcurrentSkipListSet<>());
    }

    Optional<Piece> anyPiece(Random random) {
        List<Piece> now = List.copyOf(pieces);
        return now.isEmpty() ? Optional.empty() : Optional.of(now.get(random.nextInt(now.size())));
    }
}
