package dev.tenon.host.linux;

import dev.tenon.host.Arrival;
import dev.tenon.host.Arrival.Trait;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.LoadedGroup;
import dev.tenon.host.DynamicLoader.Request;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsQuery;
import dev.tenon.host.Executor;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Shared libraries that are loaded as the dependencies of one synthetic DSO, which gives them their scope. It stands
 * where the executable does in a native program. Needs the process's loader lock while it loads.
 */
final class LibraryGroup implements LoadedGroup {
    private static final String[] PRELOADED =
            System.getenv().getOrDefault("LD_PRELOAD", "").replace(' ', ':').split(":", -1);

    private final LinuxProcess process;
    private final Request request;
    private final Executor executor;
    private final SyntheticDsoWriter writer = new SyntheticDsoWriter();
    private final int[][] answers;
    private final List<Long> placed = new ArrayList<>(0);
    private @Nullable AnonymousFile file;
    private @Nullable SyntheticDso dso;
    private List<ResidentLibrary> arrived = List.of();

    LibraryGroup(LinuxProcess process, Request request, Executor executor) {
        this.process = process;
        this.request = request;
        this.executor = executor;
        answers = new int[request.threadLocals().size()][];
    }

    /**
     * Loads the group. Nothing of it has run if the loader refuses.
     *
     * @param fix whether to ask for the fixed offsets that the request wants
     * @param lazy whether a function may stay unbound until it is called
     */
    void load(boolean fix, boolean lazy) throws DlHandle.Refusal {
        LoaderCallback early = null;
        SyntheticDso exports = request.global() ? null : Interposers.load(process, request);
        try (Arena arena = process.confinedArena();
                AnonymousFile placer = placer(arena)) {
            describe(exports, fix);
            if (placer != null) {
                writer.need(placer.path()); // Last, and so relocated first.
            }
            writer.runFirst(Renamer.codeFor(process, request.arrivals()));
            if (request.beforeConstructors() != null || placer != null) {
                early = new LoaderCallback() {
                    @Override
                    void run() throws DlHandle.Refusal {
                        beforeConstructors();
                    }
                };
                writer.callFirst(early.address(process, arena));
            }
            open(lazy);
        } finally {
            if (exports != null) {
                exports.close(); // The libraries that are bound to it keep it.
            }
        }
        // After a failure the libraries stay: their constructors have run, and their destructors might call what is not
        // there.
        if (early != null) {
            early.throwIfFailed();
        }
        arrived =
                Arrivals.admit(process, request.arrivals(), lazy ? dso().file().name() : null);
    }

    private void open(boolean lazy) throws DlHandle.Refusal {
        int flags = (request.global() ? DlHandle.RTLD_GLOBAL : DlHandle.RTLD_DEEPBIND)
                | (lazy ? DlHandle.RTLD_LAZY : 0)
                | (request.guest() ? DlHandle.AS_GUEST : 0);
        AnonymousFile written = SyntheticDso.write(process, writer, "scope");
        file = written;
        try {
            dso = SyntheticDso.open(process, written, writer, flags).settle();
        } catch (DlHandle.Refusal | RuntimeException | Error e) {
            written.close();
            throw e;
        }
    }

    /** A synthetic DSO whose relocation puts the libraries' static TLS in holes; or null if there are none. */
    private @Nullable AnonymousFile placer(Arena arena) {
        List<String> paths = new ArrayList<>(0);
        for (Arrival arrival : request.arrivals()) {
            if (arrival.has(Trait.STATIC_TLS)) {
                paths.add(arrival.path());
            }
        }
        if (paths.isEmpty() || !StaticTls.in(process).hasHoles()) {
            return null;
        }
        SyntheticDsoWriter hook = new SyntheticDsoWriter();
        hook.callWhileRelocating(
                new LoaderCallback() {
                    @Override
                    void run() {
                        for (String path : paths) {
                            long map = LinkMap.named(process, path);
                            if (map != 0 && StaticTls.in(process).place(map)) {
                                placed.add(map);
                            }
                        }
                    }
                }.address(process, arena));
        return SyntheticDso.write(process, hook, "placer");
    }

    private void describe(@Nullable SyntheticDso exports, boolean fix) {
        if (exports != null) {
            writer.need(exports.file().name());
        }
        for (Export export : request.global() ? request.exports() : List.<Export>of()) {
            writer.export(export);
        }
        // The group's scope is searched before the process's, so what natively comes first must be put there too.
        for (String preloaded : request.global() ? new String[0] : PRELOADED) {
            if (!preloaded.isEmpty() && DlHandle.isLoaded(process, preloaded)) {
                writer.need(preloaded);
            }
        }
        for (String library : request.libraries()) {
            writer.need(library);
        }
        if (!request.runPath().isEmpty()) {
            StringJoiner folders = new StringJoiner(":");
            for (Path folder : request.runPath()) {
                folders.add(folder.toAbsolutePath().toString());
            }
            writer.runPath(folders.toString());
        }
        for (int i = 0; i < answers.length; i++) {
            TlsQuery query = request.threadLocals().get(i);
            int symbol = writer.importThreadLocal(query.name());
            answers[i] = new int[] {
                writer.ask(LinuxMachine.OWN.tlsModule, symbol),
                writer.ask(LinuxMachine.OWN.tlsOffset, symbol),
                fix && query.fixed() ? writer.ask(LinuxMachine.OWN.tlsFixedOffset, symbol) : 0
            };
        }
    }

    private void beforeConstructors() throws DlHandle.Refusal {
        for (long map : placed) {
            StaticTls.in(process).fill(map);
        }
        if (request.beforeConstructors() != null) {
            SyntheticDso early = SyntheticDso.open(
                    process, Objects.requireNonNull(file), writer, DlHandle.RTLD_NOLOAD | DlHandle.RTLD_LAZY);
            dso = early;
            try {
                request.beforeConstructors().accept(this);
            } finally {
                early.library().close();
            }
        }
    }

    private SyntheticDso dso() {
        return Objects.requireNonNull(dso);
    }

    @Override
    public long find(String name) {
        return dso().library().find(name);
    }

    @Override
    public long handle() {
        return dso().library().handle();
    }

    @Override
    public TlsAddress threadLocal(int query) {
        int[] at = answers[query];
        long fromThreadPointer = at[2] == 0 ? TlsAddress.NOT_FIXED : dso().answer(at[2]);
        return new TlsAddress(dso().answer(at[0]), dso().answer(at[1]), fromThreadPointer);
    }

    @Override
    public void close() {
        dso().close();
        for (ResidentLibrary library : arrived) {
            library.release(executor);
        }
    }
}
