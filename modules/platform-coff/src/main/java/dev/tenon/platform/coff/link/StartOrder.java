package dev.tenon.platform.coff.link;

import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.layout.GatheredSection;
import dev.tenon.jitlink.layout.GatheredSection.Piece;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.StartStep;
import dev.tenon.jitlink.layout.StartStep.Action;
import dev.tenon.platform.coff.read.SectionRoles;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a part its steps to take at start, in the order of a native program: Windows calls the callbacks, Microsoft's
 * runtime walks its tables, and then MinGW's walks its own. Exit functions run last registered, first run.
 */
final class StartOrder {

    private final PartLink link;
    private final CoffLinkage linkage;

    private record Slot(Piece piece, long address) {}

    StartOrder(PartLink link, CoffLinkage linkage) {
        this.link = link;
        this.linkage = linkage;
    }

    void plan() {
        if (link.placer.gathered.isEmpty()) {
            return;
        }
        List<Piece> hooks = tables("LD");
        // Microsoft's runtime constructs a thread's variables from a callback of its own, in this place.
        for (Piece piece : hooks) {
            if (isEarlyCallback(piece)) {
                linkage.planThreadHook(link, piece);
            }
        }
        for (Piece piece : hooks) {
            if (!isEarlyCallback(piece)) {
                linkage.planThreadHook(link, piece);
            }
        }
        plan(slotsOf(tables("PT")).reversed(), Action.AT_EXIT);
        for (Slot slot : slotsOf(tables("I"))) {
            planChecked(slot);
        }
        plan(slotsOf(tables("C")), Action.CALL);
        for (Piece piece : tables("D")) {
            linkage.planThreadInitializers(link, piece.owner());
        }
        plan(slotsOf(piecesOf(SectionRoles.CONSTRUCTORS)).reversed(), Action.CALL);
        plan(slotsOf(piecesOf(SectionRoles.DESTRUCTORS)).reversed(), Action.AT_EXIT);
    }

    private static boolean isEarlyCallback(Piece piece) {
        return SectionRoles.isEarlyCallback(piece.how().key());
    }

    private List<Piece> piecesOf(String output) {
        GatheredSection section = link.placer.gathered.get(output);
        return section == null ? List.of() : section.pieces;
    }

    /** The pieces of the C runtime's tables that have one of these letters. */
    private List<Piece> tables(String letters) {
        List<Piece> pieces = new ArrayList<>();
        for (Piece piece : piecesOf(SectionRoles.CRT)) {
            String name = piece.how().key();
            if (letters.indexOf(SectionRoles.tableOf(name)) >= 0 && SectionRoles.isWithinTable(name)) {
                pieces.add(piece);
            }
        }
        return pieces;
    }

    private static List<Slot> slotsOf(List<Piece> pieces) {
        List<Slot> slots = new ArrayList<>();
        for (Piece piece : pieces) {
            for (long at = 0; at < piece.owner().sections.size(piece.section()); at += Long.BYTES) {
                slots.add(new Slot(piece, piece.owner().address(piece.section()) + at));
            }
        }
        return slots;
    }

    private void plan(List<Slot> slots, Action action) {
        for (Slot slot : slots) {
            plan(slot, action, 0);
        }
    }

    private void plan(Slot slot, Action action, long result) {
        long caller = linkage.callerOf(link, slot.address(), result);
        link.linked.steps.add(new StartStep(action, slot.piece().owner().image(), caller, 0, 0));
    }

    /** An initializer of C's returns 0, or else the program does not start. */
private void planChecked(Slot slot) {
    long result = link.islands.allocate(Pool.DATA, Long.BYTES).address();
    PlacedObject owner = slot.piece().owner();
    plan(slot, Action.CALL, result);
    link.linked.steps.add(StartStep.checking(owner.image(), result, owner.place(slot.piece().section(), 0)));
}
}
