package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.Batch;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.host.CodeMemory.Reach;
import dev.tenon.host.ExecutableRuntime;
import dev.tenon.host.StartPolicy;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.machine.Machine;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One attempt to link a program: the state that its parts share. */
final class ProgramImage {
    static final String DYNAMIC = "_DYNAMIC";

    /** What an executable shows its shared libraries of its layout. Collectors look for roots between them. */
    static final List<String> BOUNDS = List.of("__data_start", "data_start", "_edata", "__bss_start", "_end");

    private static final int DYNAMIC_TAGS = 48;

    final ImageMemory memory;
    final Imports imports;
    final DynamicRelocations relocations;
    final ExecutableRuntime runtime;
    final LinkContext context;

    /** The program's own comes first. */
    final List<ExecutableLinkage> parts = new ArrayList<>();

    private @Nullable ImageBlock dynamic;

    ProgramImage(Machine machine, Reach reach, Imports imports, ExecutableRuntime runtime) {
        this.imports = imports;
        this.runtime = runtime;
        memory = new ImageMemory(Abi.of(machine), reach);
        relocations = new DynamicRelocations(memory, imports);
        context = new LinkContext(memory, machine, runtime, StartPolicy.PROGRAM);
    }

    /** The dynamic section, which code may ask for before the libraries that it lists are known. */
    ImageBlock dynamic() {
        if (dynamic == null) {
            long tags = (long) DYNAMIC_TAGS + parts.getFirst().libraries.size();
            dynamic = memory.allocate(Pool.CONSTANTS, tags * Section.DYNAMIC.entrySize, Long.BYTES);
        }
        return dynamic;
    }

    /** The parts that have objects. */
    List<PartLink> links() {
        List<PartLink> links = new ArrayList<>();
        for (ExecutableLinkage part : parts) {
            PartLink link = part.placed();
            if (link != null) {
                links.add(link);
            }
        }
        return links;
    }

    /** The address of a name of Tenon's start-up code. */
    long addressInStart(String name) {
        for (ExecutableLinkage part : parts) {
            Batch.Definition found =
                    runtime.isStart(part.part().library()) ? part.part().bindingOf(name) : null;
            if (found != null) {
                return Objects.requireNonNull(found.unit().image()).addressOf(found.entry());
            }
        }
        throw new IllegalStateException("the start-up code has no " + name);
    }
}
