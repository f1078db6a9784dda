package dev.tenon.core.lifetime;

import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.List;

/**
 * Makes sure that nothing uses what is to close, and that no call can begin. This is the only place where a close is
 * refused, but for the dependents that {@link ClosingSet} finds. Needs the link lock and the Progress.
 */
final class Claim {
    private Claim() {}

    /**
     * Returns once the set is the caller's to close, or throws a {@link Refusal}.
     *
     * @param helpers the inputs of the C runtime's libraries, if those are to close next
     */
    static void take(ClosingSet set, List<AddedInput> helpers) {
        for (Namespace library : set.libraries) {
            if (LibraryLife.of(library).leases.any()) {
                throw Refusal.leased("library " + library, library);
            }
            refuseIfLent(library, set, true);
        }
        for (AddedInput input : set.inputs) {
            check(input);
        }
        Namespace checked = null;
        for (LinkUnit unit : set.units) {
            check(unit, set);
            if (unit.library != checked) {
                checked = unit.library;
                refuseIfLent(checked, set, false);
            }
        }
        closeScopes(set, helpers);
    }

    private static void check(AddedInput input) {
        InputLife life = input.attached(InputLife.class);
        if (input.closeUnderWay() != null) {
            throw Refusal.busy(input.name(), "it is still running its destructors");
        } else if (life != null && !life.holders.isEmpty()) {
            throw Refusal.needed(input.name(), life.holders.getFirst().reason(), null);
        } else if (InputLife.isLeased(input)) {
            throw Refusal.leased(input.name(), input.library);
        } else if (life != null
                && life.handedOut
                && LibraryLife.of(input.library).hasLiveArena()) {
            throw Refusal.busy(input.name(), "its addresses live until the library's arena closes");
        }
    }

    private static void check(LinkUnit unit, ClosingSet set) {
        if (unit.closeUnderWay() != null) {
            throw Refusal.busy(unit.name(), "it is still running its destructors");
        } else if (unit.busyThread() != null) {
            throw Refusal.busy(unit.name(), "it is being produced or started");
        } else if (InputLife.isLeased(unit.input)) {
            throw Refusal.leased(unit.name(), unit.library);
        }
        // The stub of an inline function could linger for those that share it, but would have nothing to link.
        Indirection stubs = unit.standsFor();
        if (stubs != null && unit.isLinked() && Node.of(unit).sharedBy > 0 && stubs.deferredBody() != null) {
            refuseIfShared(unit, set);
        }
    }

    private static void refuseIfShared(LinkUnit stubs, ClosingSet set) {
        for (LinkUnit user : stubs.library.units.all) {
            if (user.isLinked() && !set.contains(user) && Node.of(user).shares().contains(stubs)) {
                String reason = "needed by " + user.name() + ", which uses one of its inline functions";
                throw Refusal.needed(stubs.name(), reason + " that has not been linked yet", stubs.library);
            }
        }
    }

    private static void refuseIfLent(Namespace library, ClosingSet set, boolean withUpcalls) {
        for (Loan loan : LibraryLife.of(library).loans) {
            LinkUnit borrower = loan.borrower;
            boolean goes = loan.lender == null ? withUpcalls : set.contains(loan.lender);
            if (goes && !borrower.isClosed() && !set.contains(borrower)) {
                String where = borrower.library.session == library.session ? "" : " of another session";
                String reason = "needed by " + borrower.name() + " in library " + borrower.library + where;
                throw borrower.isOpen()
                        ? Refusal.needed(set.toString(), reason, library)
                        : Refusal.busy(set.toString(), reason);
            }
        }
    }

    /** Later inputs first, since they are the likelier callers, and a refusal costs the segments that went before it. */
    private static void closeScopes(ClosingSet set, List<AddedInput> helpers) {
        for (int i = set.inputs.size() - 1; i >= 0; i--) {
            if (!tryCloseScope(set.inputs.get(i))) {
                throw Refusal.busy(set.inputs.get(i).name(), "a call into it is under way");
            }
        }
        for (LinkUnit unit : set.units) {
            if (!tryCloseScope(unit)) {
                throw Refusal.busy(unit.input.name(), "a call into it is under way");
            }
        }
        for (AddedInput input : helpers) {
            if (!tryCloseScope(input)) {
                throw Refusal.busy("the session", "a guarded call is under way");
            }
        }
    }

    static boolean tryCloseScope(AddedInput input) {
        InputLife life = input.attached(InputLife.class);
        return life == null || life.scope.tryClose(input.library);
    }

    static boolean tryCloseScope(LinkUnit unit) {
        Scope scope = unit.isLinked() ? Node.of(unit).scope : null;
        return scope == null || scope.tryClose(unit.library);
    }
}
