package dev.tenon.core.lifetime;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A unit's use of an address that it did not get by name from its own session: from another session, or from the user, who
 * had it from Tenon. The lender refuses to close while the borrower is open, and keeps its memory until the borrower's has
 * gone.
 */
public final class Loan {
    final LinkUnit borrower;
    final Namespace library;
    /** Null for one of the library's upcalls. */
    final @Nullable LinkUnit lender;

    private volatile boolean returned;

    private Loan(LinkUnit borrower, Owners.Entry owner) {
        this.borrower = borrower;
        this.library = owner.library;
        this.lender = owner.unit;
    }

    /**
     * Adds a loan to the list if an address is Tenon's. Needs the borrower's link lock.
     *
     * @throws LinkException if its owner has closed
     */
    public static void takeOut(LinkUnit borrower, int entry, MemorySegment address, List<Loan> loans) {
        String objection = address.scope().isAlive() ? borrower.library.session.host.objectionTo(address) : null;
        if (objection != null) {
            String name = borrower.nameOf(entry);
            String message = "the address that was given for '" + name + "' " + objection;
            throw new LinkException(List.of(borrower.origin().problem(Problem.Kind.UNSUPPORTED, name, message)), null);
        }
        Owners.Entry owner = Owners.of(borrower.library, address);
        boolean isOwn =
                owner != null && (owner.unit == null ? owner.library == borrower.library : owner.unit == borrower);
        boolean isThere = true;
        if (owner != null && !isOwn) {
            Loan loan = new Loan(borrower, owner);
            loans.add(loan);
            isThere = loan.begin();
        }
        if (!isThere || !address.scope().isAlive()) {
            String name = borrower.nameOf(entry);
            String message = "the address that was given for '" + name + "' is no longer valid: "
                    + (owner == null
                            ? "its unit or its arena"
                            : owner.unit == null ? "library " + owner.library : owner.unit.name())
                    + " has closed";
            throw new LinkException(
                    List.of(borrower.origin().problem(Problem.Kind.UNDEFINED_SYMBOL, name, message)), null);
        }
    }

    /** Says whether the lender is open. */
    private boolean begin() {
        synchronized (library.session.progress) {
            if (!library.isOpen() || (lender != null && !lender.isOpen())) {
                return false;
            } else if (!isEdge()) {
                LibraryLife.of(library).loans.add(this);
            }
            return true;
        }
    }

    /** Within a session the lender's unit is simply one that the borrower needs. */
    boolean isEdge() {
        return lender != null && library.session == borrower.library.session;
    }

    boolean isOutstanding() {
        return !returned;
    }

    /** Needs no lock. May be repeated. */
    public void giveBack() {
        returned = true;
        synchronized (library.session.progress) {
            LibraryLife.of(library).loans.remove(this);
        }
    }
}
