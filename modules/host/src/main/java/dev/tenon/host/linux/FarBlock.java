package dev.tenon.host.linux;

import dev.tenon.host.Alignment;
import dev.tenon.host.CodeMemory;

/** Zero-fill in a mapping of its own, which is freed as a whole. It is a synthetic DSO, so that collectors scan it. */
final class FarBlock implements CodeMemory.FarMemory {
    private final SyntheticDso dso;
    private final long address;
    private final long size;

    FarBlock(LinuxProcess process, long size, long alignment) {
        this.size = size;
        SyntheticDsoWriter writer = new SyntheticDsoWriter();
        writer.reserve(0, size + alignment, 0);
        try {
            dso = SyntheticDso.load(process, writer, "linked-data");
        } catch (DlHandle.Refusal refusal) {
            throw refusal.toFailure("cannot map " + size + " bytes of memory");
        }
        try {
            address = Alignment.roundUp(
                    new Syscalls(process).mapZeros(dso.address() + Syscalls.PAGE, size + alignment), alignment);
            Window page = process.windowOnPage(dso.address());
            new ProgramHeaders(dso, page).markWritable(ProgramHeaders.RESERVED);
            process.closeWindow(page);
        } catch (RuntimeException | Error e) {
            dso.close();
            throw e;
        }
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void free() {
        dso.close();
    }
}
