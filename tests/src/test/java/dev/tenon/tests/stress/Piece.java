package dev.tenon.tests.stress;

import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import dev.tenon.tests.api.Template;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One input, with one function, which returns its argument plus the ids of itself and of all the pieces that it calls. */
final class Piece {
    enum Kind {
        /** Has no constructor, so nothing links it unasked. */
        PLAIN,
        OBJECT,
        MEMBER,
        LAZY,
        LAZY_MEMBER,
        REPLACEABLE,
        INLINE_STATIC,
        GENERATED,
        DLSYM,
        UPCALL,
        SHARED_LIBRARY,
        IR,
        LAZY_IR,
        THROWING,
        UNDEFINED;

        /** Whether it finds its callee by name at each call, unknown to the linker. */
        boolean looksUp() {
            return this == DLSYM || this == UPCALL;
        }

        /** Whether a copy may start, and stop again, while the unit stays open. */
        boolean hasCopies() {
            return this == REPLACEABLE || this == SHARED_LIBRARY;
        }
    }

    /** What a call returns if, somewhere down the chain, a first call or a lookup has failed. */
    static final int MISSING = -1;

    /** The callee of a piece that has none: it returns its argument. */
    static final String IDENTITY = Template.name("f_", 0);

    final int id;
    final Kind kind;
    final Library library;

    /** Null at the end of a chain. */
    final Piece callee;

    final AtomicInteger starts = new AtomicInteger();
    final AtomicInteger running = new AtomicInteger();
    final AtomicInteger leases = new AtomicInteger();
    final AtomicBoolean isBeingReplaced = new AtomicBoolean();
    volatile Unit unit;

    Piece(int id, Kind kind, Library library, Piece callee) {
        this.id = id;
        this.kind = kind;
        this.library = library;
        this.callee = callee;
    }

    /** A shared library's names are hashed, and so cannot be patched. */
    String function() {
        return kind == Kind.SHARED_LIBRARY ? "shared" : Template.name("f_", id);
    }

    int depth() {
        return callee == null ? 1 : 1 + callee.depth();
    }

    int expected(int argument) {
        return id + (callee == null ? argument : callee.expected(argument));
    }

    @Override
    public String toString() {
        return kind + " " + id + " in " + library.name() + (callee == null ? "" : " -> " + callee);
    }
}
