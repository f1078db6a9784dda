package dev.tenon.platform.elf.runtime;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.platform.elf.link.ElfLinkage;
import dev.tenon.platform.elf.link.StandardStreams;
import org.jspecify.annotations.Nullable;

/** An ELF link that also loads shared libraries. It decides whether that comes before relocation or after. */
public final class DynamicLinkage extends ElfLinkage {
    private final Execution execution;
    private final SharedLibraries sharedLibraries;
    private final boolean trial;

    /** Whether the part must be ready to run before its shared libraries are started. */
    private boolean callsBack;

    public DynamicLinkage(
            Execution execution, Batch.Part part, LibraryState library, SessionLibraries session, boolean trial) {
        super(execution.linking(), part, library, trial);
        this.execution = execution;
        this.trial = trial;
        sharedLibraries = new SharedLibraries(execution, part, library, session);
    }

    @Override
    protected void addOther(BatchUnit unit) {
        sharedLibraries.add(unit);
    }

    @Override
    protected void planStart(PartLink link) {
        if (context.policy().actsAsExecutable()) {
            new Interposition(execution, part).shareLibcVariables(link);
        }
        super.planStart(link);
    }

    @Override
    protected boolean surveyFormat() {
        new Interposition(execution, part).check();
        boolean hasUndefined = sharedLibraries.findUndefined(trial);
        callsBack = sharedLibraries.findExports();
        super.surveyFormat();
        PartLink link = link();
        if (link == null || !sharedLibraries.haveConstructors()) {
            return callsBack || hasUndefined;
        }
        callsBack |= context.policy().actsAsExecutable() && link.linked.hasEarlySteps();
        return callsBack || hasUndefined;
    }

    @Override
    public boolean startsLibraries() {
        return sharedLibraries.haveConstructors();
    }

    @Override
    public void loadLibraries(@Nullable Runnable relocateAgain) {
        sharedLibraries.load(link(), threadLocals(), callsBack, relocateAgain);
    }

    @Override
    public void copyAndRelocate(LinkErrors errors) {
        sharedLibraries.reportUndefined(errors);
        if (errors.hasUndefinedNames()) {
            StandardStreams.check(part, errors);
        }
        super.copyAndRelocate(errors);
    }

    @Override
    public boolean mayHaveRun() {
        return sharedLibraries.mayHaveCalledProgram();
    }

    @Override
    public void abandon() {
        try {
            sharedLibraries.abandon();
        } finally {
            super.abandon();
        }
    }
}
