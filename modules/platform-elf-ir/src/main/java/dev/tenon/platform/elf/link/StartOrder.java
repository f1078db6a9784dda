package dev.tenon.platform.elf.link;

import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.layout.StartStep;
import dev.tenon.jitlink.layout.StartStep.Action;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.platform.elf.read.ElfObject;
import dev.tenon.platform.elf.read.SectionRoles;
import java.util.List;

/** Gives a part its steps to take at start, in the order of a native program. */
final class StartOrder {
    private final PartLink link;

    StartOrder(PartLink link) {
        this.link = link;
    }

    /** Exit functions are registered first, so that they run after the handlers that constructors register. */
    void plan() {
        if (link.placer.outputSections.isEmpty() && !anyHasInitializer()) {
            return;
        }
        planFragments(link.objects.reversed(), SectionRole.FINI_FRAGMENT, Action.AT_EXIT);
        link.planArray(SectionRoles.FINI_OUTPUT, Action.AT_EXIT_EACH);
        link.planArray(SectionRoles.PREINIT_OUTPUT, Action.PREINIT);
        planFragments(link.objects, SectionRole.INIT_FRAGMENT, Action.CALL);
        link.planArray(SectionRoles.INIT_OUTPUT, Action.CALL_EACH);
    }

    private boolean anyHasInitializer() {
        for (PlacedObject placed : link.objects) {
            if (placed.object.hasInitializer()) {
                return true;
            }
        }
        return false;
    }

    private void planFragments(List<PlacedObject> objects, SectionRole role, Action action) {
        for (PlacedObject placed : objects) {
            boolean hasAny = ((ElfObject) placed.object).hasFragments();
            for (int section = 1; hasAny && section < placed.segments.length; section++) {
                if (placed.isLive(section) && placed.sections.role(section) == role) {
                    link.linked.steps.add(new StartStep(
                            action,
                            placed.image(),
                            placed.address(section) - link.context.machine().prologueSize(),
                            0,
                            0));
                }
            }
        }
    }
}
