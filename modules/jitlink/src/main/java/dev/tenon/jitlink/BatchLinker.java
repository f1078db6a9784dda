package dev.tenon.jitlink;

import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.AddressRange;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Linker;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeHost;
import dev.tenon.host.StartPolicy;
import dev.tenon.jitlink.aarch64.AArch64;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.exec.ThreadScan;
import dev.tenon.jitlink.layout.LinkContext;
import dev.tenon.jitlink.link.Linkage;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.relocate.LinkErrors;
import dev.tenon.jitlink.relocate.RestartLayout;
import dev.tenon.jitlink.x86_64.X86;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Links a batch as one program: one layout for each library's part, then every section copied and patched once. It is
 * also where a session's {@link Target} and {@link Executor} are chosen.
 */
public final class BatchLinker implements Linker {
    private @Nullable Execution execution;

    /** For the service loader. */
    public BatchLinker() {}

    /** What the platforms of this linker's session share. */
    Execution execution(SessionContext session) {
        if (execution == null) {
            NativeHost host = (NativeHost) session.host();
            HostRuntime runtime = host.newRuntime(session);
            LinkContext linking = new LinkContext(host, machineOf(host.triple()), runtime, StartPolicy.of(session));
            execution = new Execution(session, host, runtime, linking);
        }
        return execution;
    }

    private static Machine machineOf(String triple) {
        return switch (triple.substring(0, triple.indexOf('-'))) {
            case "x86_64" -> X86.MACHINE;
            case "aarch64" -> AArch64.MACHINE;
            default -> throw new IllegalStateException("jitlink has no package for " + triple);
        };
    }

    private Execution execution() {
        return Objects.requireNonNull(execution);
    }

    @Override
    public long lazyEntry() {
        return execution().runtime().helper("__tenon_lazy_entry");
    }

    @Override
    public List<String> hazardsToLaziness() {
        return execution().runtime().hazardsToLaziness();
    }

    @Override
    public List<String> hazardsToScanning() {
        return execution().runtime().hazardsToScanning();
    }

    @Override
    public Set<AddressRange> rangesInUse(Set<AddressRange> ranges) {
        return ThreadScan.rangesInUse(execution(), ranges);
    }

    @Override
    public void leaveExitToProcess(boolean leave) {
        if (execution != null) {
            execution.helpers().leaveExitToProcess(leave);
        }
    }

    @Override
    public void abandonDestructors() {
        if (execution != null) {
            execution.helpers().abandonDestructors();
        }
    }

    @Override
    public void link(Batch batch) {
        ((LinkingPlatform) batch.parts().getFirst().platform()).link(batch);
    }

    static void linkIntoProcess(Batch batch) {
        while (true) {
            List<Linkage> parts = new ArrayList<>(batch.parts().size());
            boolean linked = false;
            try {
                for (Batch.Part part : batch.parts()) {
                    parts.add(((LinkingPlatform) part.platform()).begin(part, batch));
                }
                link(batch, parts);
                linked = true;
                return;
            } catch (RestartLayout _) {
                // A part has learned where it must lie. That is rare, and cheaper than scanning every link for it.
            } finally {
                if (!linked) {
                    abandon(parts);
                }
            }
        }
    }

    /**
     * Undoes a link that failed, perhaps because the heap is full, and so with no iterator. Code that has run may have
     * left pointers to itself anywhere, and has had no orderly start to undo; it stays.
     */
    private static void abandon(List<Linkage> parts) {
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i).mayHaveRun()) {
                return;
            }
        }
        for (int i = 0; i < parts.size(); i++) {
            try {
                parts.get(i).abandon();
            } catch (OutOfMemoryError _) {
                // The rest of this part stays allocated. The caller is to hear of the first failure.
            }
        }
    }

    private static void link(Batch batch, List<Linkage> parts) {
        for (Linkage part : parts) {
            part.layOut();
        }
        batch.reached(SymbolState.RESOLVED); // Every unit has an image, and every definition its address.

        // Loading a shared library runs its constructors. So it waits if the link may yet fail or begin again, or if
        // they may call this batch; the batch is then relocated without it first, and again just before they run.
        boolean loadLate = batch.isTrial() || batch.hasUndefined();
        boolean startsLibraries = false;
        for (Linkage part : parts) {
            loadLate |= part.survey();
            startsLibraries |= part.startsLibraries();
        }
        for (int i = 0; startsLibraries && !loadLate && i < parts.size(); i++) {
            loadLate = parts.get(i).mayMove();
        }
        for (int i = 0; !loadLate && i < parts.size(); i++) {
            parts.get(i).loadLibraries(null);
        }
        emit(batch, parts);
        batch.reached(SymbolState.EMITTED);

        if (loadLate && !batch.isTrial()) {
            loadLate(batch, parts);
        }
        for (Linkage part : parts) {
            part.complete();
        }
    }

    private static void emit(Batch batch, List<Linkage> parts) {
        LinkErrors errors = new LinkErrors(batch);
        for (Linkage part : parts) {
            part.placeThreadLocals(errors);
        }
        for (Linkage part : parts) {
            part.copyAndRelocate(errors);
        }
        errors.throwIfAny();
        for (Linkage part : parts) {
            if (part.isStale()) {
                emit(batch, parts);
                return;
            }
        }
    }

    private static void loadLate(Batch batch, List<Linkage> parts) {
        for (int i = 0; i < parts.size(); i++) {
            // Earlier parts may have been run by now, and must not be written again.
            List<Linkage> rest = parts.subList(i, parts.size());
            parts.get(i).loadLibraries(new Runnable() {
                @Override
                public void run() {
                    emit(batch, rest);
                    rest.getFirst().complete();
                }
            });
        }
        for (Linkage part : parts) {
            if (part.lacksAddresses()) {
                throw Origin.NONE.error(
                        Problem.Kind.UNSUPPORTED,
                        "libraries in a cycle refer to a shared library that is loaded with them",
                        "hint: look up one of the shared library's names first");
            }
        }
    }
}
