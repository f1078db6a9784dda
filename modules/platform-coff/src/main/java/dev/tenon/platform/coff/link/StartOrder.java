package dev.tenon.platform.coff.link;

import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.layout.OutputSection;
import dev.tenon.jitlink.layout.OutputSection.InputSection;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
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

    private record Slot(InputSection input, long address) {}

    StartOrder(PartLink link, CoffLinkage linkage) {
        this.link = link;
        this.linkage = linkage;
    }

    void plan() {
        if (link.placer.outputSections.isEmpty()) {
            return;
        }
        List<InputSection> hooks = tables("LD");
        // Microsoft's runtime constructs a thread's variables from a callback of its own, in this place.
        for (InputSection input : hooks) {
            if (isEarlyCallback(input)) {
                linkage.planThreadHook(link, input);
            }
        }
        for (InputSection input : hooks) {
            if (!isEarlyCallback(input)) {
                linkage.planThreadHook(link, input);
            }
        }
        plan(slotsOf(tables("PT")).reversed(), Action.AT_EXIT);
        for (Slot slot : slotsOf(tables("I"))) {
            planChecked(slot);
        }
        plan(slotsOf(tables("C")), Action.CALL);
        for (InputSection input : tables("D")) {
            linkage.planThreadInitializers(link, input.owner());
        }
        plan(slotsOf(inputsOf(SectionRoles.CONSTRUCTORS)).reversed(), Action.CALL);
        plan(slotsOf(inputsOf(SectionRoles.DESTRUCTORS)).reversed(), Action.AT_EXIT);
    }

    private static boolean isEarlyCallback(InputSection input) {
        return SectionRoles.isEarlyCallback(input.placement().key());
    }

    private List<InputSection> inputsOf(String output) {
        OutputSection section = link.placer.outputSections.get(output);
        return section == null ? List.of() : section.inputs;
    }

    /** The input sections of the C runtime's tables that have one of these letters. */
    private List<InputSection> tables(String letters) {
        List<InputSection> inputs = new ArrayList<>();
        for (InputSection input : inputsOf(SectionRoles.CRT)) {
            String name = input.placement().key();
            if (letters.indexOf(SectionRoles.tableOf(name)) >= 0 && SectionRoles.isWithinTable(name)) {
                inputs.add(input);
            }
        }
        return inputs;
    }

    private static List<Slot> slotsOf(List<InputSection> inputs) {
        List<Slot> slots = new ArrayList<>();
        for (InputSection input : inputs) {
            for (long at = 0; at < input.owner().sections.size(input.section()); at += Long.BYTES) {
                slots.add(new Slot(input, input.owner().address(input.section()) + at));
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
        link.linked.steps.add(new StartStep(action, slot.input().owner().image(), caller, 0, 0));
    }

    /** An initializer of C's returns 0, or else the program does not start. */
    private void planChecked(Slot slot) {
        long result = link.synthetic.allocate(Pool.DATA, Long.BYTES).address();
        PlacedObject owner = slot.input().owner();
        plan(slot, Action.CALL, result);
        link.linked.steps.add(StartStep.checking(
                owner.image(), result, owner.place(slot.input().section(), 0)));
    }
}
