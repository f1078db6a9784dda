package dev.tenon.platform.elf.link;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.ObjectLinkage;
import dev.tenon.jitlink.link.LibraryState;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.jitlink.link.LinkErrors;
import dev.tenon.jitlink.link.PartLink;
import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.jitlink.link.RelocationContext;
import dev.tenon.jitlink.link.Relocator;
import dev.tenon.jitlink.x86_64.X86;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What ELF adds to the link of a library's part: shared libraries, their thread-locals, and its order of starting. */
public final class ElfLinkage extends ObjectLinkage {
    private final SharedLibraries sharedLibraries;
    private @Nullable ThreadLocals threadLocals;

    /** Whether the part must be ready to run before its shared libraries are started. */
    private boolean callsBack;

    public ElfLinkage(LinkContext context, Batch.Part part, LibraryState library, boolean trial) {
        super(context, part, library, trial);
        sharedLibraries = new SharedLibraries(context, part, library);
    }

    @Override
    protected void addOther(BatchUnit unit) {
        sharedLibraries.add(unit);
    }

    @Override
    protected void planStart(PartLink link) {
        threadLocals = new ThreadLocals(link);
        if (context.ownsProcess()) {
            Interposition.shareLibcVariables(link, part);
        }
        new StartOrder(link).plan();
    }

    @Override
    protected boolean surveyFormat() {
        new Interposition(context, part).check();
        boolean hasUndefined = sharedLibraries.findUndefined();
        callsBack = sharedLibraries.findExports();
        PartLink link = link();
        if (link == null || threadLocals == null) {
            return callsBack || hasUndefined;
        }
        callsBack |= context.ownsProcess() && link.linked.hasEarlySteps() && sharedLibraries.haveConstructors();
        threadLocals.survey();
        // Running out of static TLS starts the process again, and constructors must not have run before that.
        return callsBack
                || hasUndefined
                || (context.ownsProcess() && link.linked.needsFixedTls && sharedLibraries.haveConstructors());
    }

    @Override
    public void loadLibraries(@Nullable Runnable relocateAgain) {
        sharedLibraries.load(link(), threadLocals, callsBack, relocateAgain);
    }

    @Override
    public Relocator newRelocator(RelocationContext relocation) {
        ThreadLocals variables = Objects.requireNonNull(threadLocals);
        return context.machine().equals(X86.MACHINE)
                ? new X86Relocator(relocation, variables)
                : new ArmRelocator(relocation, variables);
    }

    @Override
    public long perUnitValue(PartLink link, PlacedObject placed, int entry) {
        return LinkerDefinedNames.valueOf(link, placed, entry);
    }

    @Override
    public void copyAndRelocate(LinkErrors errors) {
        sharedLibraries.reportUndefined(errors);
        super.copyAndRelocate(errors);
    }

    @Override
    public boolean lacksAddresses() {
        return super.lacksAddresses() || (threadLocals != null && threadLocals.lacksAddresses());
    }

    @Override
    public boolean mayHaveRun() {
        return sharedLibraries.mayHaveCalledProgram();
    }

    @Override
    public void abandon() {
        sharedLibraries.abandon();
        super.abandon();
    }
}
