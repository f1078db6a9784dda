package dev.tenon.platform.elf.link;

import dev.tenon.core.link.Batch;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.link.ObjectLinkage;
import dev.tenon.jitlink.relocate.RelocationContext;
import dev.tenon.jitlink.relocate.Relocator;
import dev.tenon.jitlink.x86_64.X86;
import dev.tenon.platform.elf.read.ElfObject;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What ELF adds to the link of a library's objects: its relocators, its thread-locals and its order of starting. */
public class ElfLinkage extends ObjectLinkage {
    private @Nullable ThreadLocals threadLocals;

    public ElfLinkage(LinkContext context, Batch.Part part, LibraryState library, boolean trial) {
        super(context, part, library, trial);
    }

    /** Null until the part is laid out, and if it has no objects. */
    protected final @Nullable ThreadLocals threadLocals() {
        return threadLocals;
    }

    /** D's runtime keeps one record for each module, and takes the roots among thread-locals from its header. */
    @Override
    protected boolean needsOwnModule() {
        return part.bindingOf("_d_dso_registry") != null;
    }

    @Override
    protected void planStart(PartLink link) {
        threadLocals = new ThreadLocals(link);
        new StartOrder(link).plan();
    }

    @Override
    protected boolean surveyFormat() {
        if (threadLocals != null) {
            threadLocals.survey();
        }
        return false;
    }

    @Override
    public final boolean mayMove() {
        PartLink link = link();
        for (int i = 0; link != null && link.library.reach != Reach.LOW && i < link.objects.size(); i++) {
            if (((ElfObject) link.objects.get(i).object).hasAbsoluteFields()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public final Relocator newRelocator(RelocationContext relocation) {
        ThreadLocals variables = Objects.requireNonNull(threadLocals);
        return context.machine().equals(X86.MACHINE)
                ? new X86Relocator(relocation, variables)
                : ArmRelocator.create(relocation, variables);
    }

    @Override
    public long perUnitValue(PartLink link, PlacedObject placed, int entry) {
        return LinkerDefinedNames.valueOf(link, placed, entry);
    }

    @Override
    public final boolean lacksAddresses() {
        return super.lacksAddresses() || (threadLocals != null && threadLocals.lacksAddresses());
    }
}
