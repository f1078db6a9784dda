package dev.tenon.platform.elf.executable;

import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Executable;
import dev.tenon.core.link.Origin;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.ExecutableRuntime;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.RestartLayout;
import java.util.List;
import java.util.Objects;

/** Links a batch that is a whole program, and writes it. */
public final class ExecutableLinker {
    /** An alias finds a {@code main} that is hidden or wrapped, and makes one that is missing an error of the link. */
    public static final String MAIN = "entry point";

    /** The names that the linker defines. */
    public static final List<String> OWN_NAMES = List.of(ProgramImage.DYNAMIC);

    private final Executable executable;
    private final Machine machine;
    private final Imports imports;
    private final ExecutableRuntime runtime;

    /** The runtime reads its libraries through the imports. */
    public ExecutableLinker(Executable executable, Machine machine, Imports imports, ExecutableRuntime runtime) {
        this.executable = executable;
        this.machine = machine;
        this.imports = imports;
        this.runtime = runtime;
    }

    public ExecutableRuntime runtime() {
        return runtime;
    }

    public void link(Batch batch) {
        boolean isLow = false;
        for (Batch.Part part : batch.parts()) {
            isLow |= part.settings().lowAddresses();
        }
        try {
            link(batch, isLow ? Reach.LOW : Reach.NEAR_C_LIBRARY);
        } catch (RestartLayout _) {
            link(batch, Reach.LOW);
        }
    }

    private void link(Batch batch, Reach reach) {
        ProgramImage image = new ProgramImage(machine, reach, imports, runtime);
        for (Batch.Part part : batch.parts()) {
            LibraryState state = new LibraryState(part.library());
            state.reach = reach;
            image.parts.add(
                    runtime.owns(part.library()) ? image.parts.size() : 0,
                    new ExecutableLinkage(image, executable, part, state, batch.isTrial()));
        }
        for (Linkage part : image.parts) {
            part.layOut();
        }
        batch.reached(SymbolState.RESOLVED);
        LinkErrors errors = new LinkErrors(batch);
        for (Linkage part : image.parts) {
            var _ = part.survey();
        }
        for (Linkage part : image.parts) {
            part.placeThreadLocals(errors);
        }
        for (Linkage part : image.parts) {
            part.copyAndRelocate(errors);
        }
        errors.throwIfAny();
        batch.reached(SymbolState.EMITTED);
        for (Linkage part : image.parts) {
            part.complete();
        }
        if (!batch.isTrial() && runtime.owns(image.parts.getFirst().part().library())) {
            throw Origin.NONE.error(Problem.Kind.UNDEFINED_SYMBOL, "no input defines 'main'");
        }
        Batch.Definition main =
                batch.isTrial() ? null : image.parts.getFirst().part().bindingOf(MAIN);
        long address = main == null
                ? BatchUnit.UNDEFINED
                : Objects.requireNonNull(main.unit().image()).addressOf(main.entry());
        if (BatchUnit.isAddress(address)) { // The kernel reports one that is missing.
            new ExecutableWriter(image).write(address, executable.file());
            image.memory.buffers.handOn();
        }
    }
}
