package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.platform.coff.link.AdaptedLinkage;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.link.Win64Stubs;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.DllExports;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The link of COFF objects on Windows, which also has DLLs and an unwinder. */
final class NativeLinkage extends AdaptedLinkage {

    private final Executor executor;
    private final List<DllImage> dlls = new ArrayList<>(0);
    private final boolean trial;

    NativeLinkage(
            Execution execution,
            Batch.Part part,
            LibraryState state,
            CoffLibrary library,
            boolean trial,
            ThreadStorage storage) {
        super(execution.linking(), part, state, library, trial, storage);
        executor = execution.executor();
        this.trial = trial;
    }

    /** A DLL cannot call the batch as it starts, so it is loaded at once. */
    @Override
    protected void addOther(BatchUnit unit) {
        Path file = Objects.requireNonNull(((DllExports) unit.definitions()).path());
        String path = file.toAbsolutePath().normalize().toString();
        SharedLibrary loaded = trial ? null : executor.openLibrary(path);
        if (loaded == null && !trial) {
            throw unit.origin()
                    .error(
                            Problem.Kind.HOST_FAILURE,
                            "Windows cannot load it",
                            "hint: a DLL that it needs may be missing, or its DllMain may have failed");
        }
        dlls.add(new DllImage(unit, path, loaded));
        unit.setImage(dlls.getLast());
    }

    @Override
    protected void chooseSections(PlacedObject placed, CoffObject object) {}

    @Override
    protected long callerOf(PartLink link, long slot, long result) {
        return result == 0 ? Win64Stubs.jumpIfAny(link, slot) : super.callerOf(link, slot, result);
    }

    @Override
    public void copyAndRelocate(LinkErrors errors) {
        super.copyAndRelocate(errors);
        PartLink link = link();
        for (int i = 0; link != null && i < link.objects.size(); i++) {
            if (link.objects.get(i).object.hasInitializer()) {
                link.guardConstructorsOf(link.objects.get(i));
            }
        }
    }

    @Override
    protected boolean hasUnwinder() {
        return true;
    }

    @Override
    public void abandon() {
        try {
            for (int i = 0; i < dlls.size(); i++) {
                dlls.get(i).release();
            }
        } finally {
            super.abandon();
        }
    }
}
