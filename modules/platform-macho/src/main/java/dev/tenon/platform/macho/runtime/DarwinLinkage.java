package dev.tenon.platform.macho.runtime;

import dev.tenon.core.link.Batch;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.host.Executor;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.graph.PassRunner;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.platform.macho.link.LocalTypes;
import dev.tenon.platform.macho.link.MachOLinkage;
import java.util.List;

/** A Mach-O link that also has its Objective-C metadata registered. */
public final class DarwinLinkage extends MachOLinkage {
    private final Executor executor;

    public DarwinLinkage(
            Execution execution, Batch.Part part, LibraryState library, boolean trial, LocalTypes localTypes) {
        super(execution.linking(), part, library, trial, localTypes);
        executor = execution.executor();
    }

    @Override
    protected void addObjectiveCPass(List<PlacedObject> objects, List<PassRunner.BuiltIn> passes) {
        passes.add(new PassRunner.BuiltIn(LinkPass.Stage.AFTER_FIX_UP, new ObjCPass(executor, objects)));
    }
}
