package dev.tenon.platform.coff.runtime;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.NativeMemory;
import dev.tenon.jitlink.link.FrameIndex;
import dev.tenon.jitlink.link.LibraryState;
import dev.tenon.jitlink.link.LinkContext;
import dev.tenon.jitlink.link.LinkErrors;
import dev.tenon.jitlink.link.PartLink;
import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.platform.coff.link.CoffLibrary;
import dev.tenon.platform.coff.read.CoffObject;
import dev.tenon.platform.coff.read.DllExports;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The link of COFF objects on Windows, which also has DLLs and an unwinder. */
final class NativeLinkage extends AdaptedLinkage {
    /** A {@code RUNTIME_FUNCTION}: where a function begins, where it ends, and where its unwind information is. */
    private static final int ROW_SIZE = 12;

    private final List<DllImage> dlls = new ArrayList<>(0);
    private final boolean trial;

    NativeLinkage(
            LinkContext context,
            Batch.Part part,
            LibraryState state,
            CoffLibrary library,
            boolean trial,
            Win64Helpers helpers,
            ThreadStorage storage) {
        super(context, part, state, library, trial, helpers, storage);
        this.trial = trial;
    }

    /** A DLL cannot call the batch as it starts, so it is loaded at once. */
    @Override
    protected void addOther(BatchUnit unit) {
        Path file = Objects.requireNonNull(((DllExports) unit.definitions()).path());
        String path = file.toAbsolutePath().normalize().toString();
        SharedLibrary loaded = trial ? null : context.host().openLibrary(path);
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

    /** An object may have rows for functions that were left out. */
    @Override
    protected void describeFrames(PlacedObject placed, int section, FrameIndex frames) {
        ByteBuffer rows = NativeMemory.buffer(placed.address(section), placed.sections.size(section));
        for (Relocation relocation : placed.sections.relocations(section)) {
            int row = (int) relocation.offset();
            if (row % ROW_SIZE == 0 && row >= 0 && row <= rows.limit() - ROW_SIZE && isLinked(placed, relocation)) {
                int begin = rows.getInt(row);
                frames.add(placed, imageBase() + begin, rows.getInt(row + Integer.BYTES) - begin, section, row);
            }
        }
    }

    private static boolean isLinked(PlacedObject placed, Relocation relocation) {
        int section = placed.hasSymbol(relocation.symbol()) ? placed.symbols.section(relocation.symbol()) : 0;
        return section > 0 && placed.isLive(section);
    }

    @Override
    public void abandon() {
        for (DllImage dll : dlls) {
            dll.release();
        }
        super.abandon();
    }
}
