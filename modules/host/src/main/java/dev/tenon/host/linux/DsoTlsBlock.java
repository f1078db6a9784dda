package dev.tenon.host.linux;

import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.LoadedGroup;
import dev.tenon.host.DynamicLoader.Request;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsBlock;
import dev.tenon.host.DynamicLoader.TlsQuery;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The thread-local block of a synthetic DSO. */
final class DsoTlsBlock implements TlsBlock, Runnable {
    private static final String BLOCK_NAME = "__tenon_thread_locals";
    private static final String PURPOSE = "thread-locals";

    private final DynamicLoader loader;
    private final SyntheticDso dso;
    private volatile TlsAddress start;
    private volatile @Nullable ProgramHeaders shownIn;

    private DsoTlsBlock(DynamicLoader loader, SyntheticDso dso, TlsAddress start) {
        this.loader = loader;
        this.dso = dso;
        this.start = start;
    }

    /** Null if static TLS is full. */
    static @Nullable TlsBlock load(
            LinuxProcess process,
            DynamicLoader loader,
            ByteBuffer initial,
            long size,
            long alignment,
            boolean fixed,
            List<Export> names) {
        SyntheticDsoWriter writer = new SyntheticDsoWriter();
        int symbol = writer.threadLocalBlock(BLOCK_NAME, initial, size, alignment);
        for (Export name : names) {
            writer.exportThreadLocal(name);
        }
        int module = writer.ask(LinuxMachine.OWN.tlsModule, symbol);
        try {
            if (!fixed) {
                return answered(loader, SyntheticDso.load(process, writer, PURPOSE), module, 0);
            }
            synchronized (process.loaderLock) {
                if (StaticTls.in(process).hasHoles()) {
                    return loadIntoHole(process, loader, writer, symbol, module);
                }
                int offset = writer.ask(LinuxMachine.OWN.tlsFixedOffset, symbol);
                return answered(loader, SyntheticDso.load(process, writer, PURPOSE), module, offset);
            }
        } catch (DlHandle.Refusal refusal) {
            if (refusal.isForLackOfStaticTls()) {
                return null;
            }
            throw refusal.toFailure("cannot allocate thread-local storage");
        }
    }

    /** If none fits, glibc finds the place as usual. */
    private static TlsBlock loadIntoHole(
            LinuxProcess process, DynamicLoader loader, SyntheticDsoWriter writer, int symbol, int module)
            throws DlHandle.Refusal {
        long[] placed = {0};
        LoaderCallback place = new LoaderCallback() {
            @Override
            void run() {
                long map = LinkMap.newest(process);
                placed[0] = StaticTls.in(process).place(map) ? map : 0;
            }
        };
        LoaderCallback fill = new LoaderCallback() {
            @Override
            void run() throws DlHandle.Refusal {
                if (placed[0] != 0) {
                    StaticTls.in(process).fill(placed[0]);
                }
            }
        };
        try (Arena arena = process.confinedArena()) {
            writer.callWhileRelocating(place.address(process, arena));
            int offset = writer.ask(LinuxMachine.OWN.tlsFixedOffset, symbol);
            writer.callFirst(fill.address(process, arena));
            SyntheticDso dso = SyntheticDso.load(process, writer, PURPOSE);
            try {
                place.throwIfFailed();
                fill.throwIfFailed();
            } catch (RuntimeException | Error e) {
                dso.close();
                throw e;
            }
            return answered(loader, dso, module, offset);
        }
    }

    private static TlsBlock answered(DynamicLoader loader, SyntheticDso dso, int module, int offset) {
        try {
            long fromThreadPointer = offset == 0 ? TlsAddress.NOT_FIXED : dso.answer(offset);
            return new DsoTlsBlock(loader, dso, new TlsAddress(dso.answer(module), 0, fromThreadPointer));
        } catch (RuntimeException | Error e) {
            dso.close();
            throw e;
        }
    }

    @Override
    public TlsAddress start() {
        return start;
    }

    @Override
    public String path() {
        return dso.file().name();
    }

    @Override
    public void tryToFix() {
        if (!start.isFixed()) {
            List<TlsQuery> query = List.of(new TlsQuery(BLOCK_NAME, true));
            try (LoadedGroup probe = loader.load(Request.ofLoaded(List.of(path()), List.of(), query, false))) {
                start = probe.threadLocal(0);
            }
        }
    }

    /** Has a slab show the block as its own for as long as both are there, and says whether it could. */
    boolean showIn(ProgramHeaders headers) {
        shownIn = headers.showThreadLocals(dso, start.module()) ? headers : null;
        return shownIn != null;
    }

    @Override
    public void close() {
        ProgramHeaders headers = shownIn;
        if (headers != null) {
            headers.hideThreadLocals();
        }
        if (!start.isFixed()) {
            dso.close();
            return;
        }
        LinuxProcess process = dso.library().process();
        synchronized (process.loaderLock) {
            StaticTls.in(process).unload(dso.library().handle(), this);
        }
    }

    /** Unloads it. */
    @Override
    public void run() {
        dso.close();
    }
}
