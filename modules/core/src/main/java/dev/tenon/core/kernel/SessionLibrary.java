package dev.tenon.core.kernel;

import dev.tenon.core.ExportOption;
import dev.tenon.core.InputOption;
import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import dev.tenon.core.kernel.InputExpander.Piece;
import dev.tenon.core.kernel.Options.ForInput;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.UnitSource;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A library: its units, its table of names, and the parts that work on them. */
public final class SessionLibrary extends Identity implements Library {
    final LinkSession session;
    final LibrarySettings settings;
    /** Whether this holds the static part of a C runtime. */
    final boolean isRuntime;

    final FoundNames found = new FoundNames();
    final SymbolTable table = new SymbolTable();
    final StandardNames standardNames = new StandardNames();
    final InitializerNames initializers = new InitializerNames();
    final Leases leases = new Leases();
    final Substitutes substitutes = new Substitutes();
    final LibraryFormat format;
    final Demands demands;
    final Shadows shadows;
    final Resolver resolver;
    final ArchiveSearch archives;
    final FinalBindings finalBindings;
    final NamedLibraries namedLibraries;
    final Merges merges;
    final LinkLine line;
    final Exporter exporter;

    // Guarded by the link lock.
    final Set<AddedInput> inputs = new LinkedHashSet<>();
    final Units units;

    /** Whether code has been linked that may run where a first call cannot be served. */
    boolean lazinessEnded;

    final List<SymbolLookup> linkOrder = new CopyOnWriteArrayList<>();
    final List<SessionLibrary> linkedFrom = new ArrayList<>(0);

    /** Groups that nobody has begun to start. Guarded by the session's Progress. */
    final Set<StartGroup> unstarted = new LinkedHashSet<>();
    /** Groups that have open units, and are not settled. Guarded likewise. */
    final Set<StartGroup> unsettled = new LinkedHashSet<>();

    /** When its first units were linked, for the order of stopping. */
    long firstLinked = Long.MAX_VALUE;

    volatile boolean closed;

    private final String name;

    private final Lookups lookups;

    SessionLibrary(LinkSession session, String name, LibrarySettings settings, boolean isRuntime) {
        this.session = session;
        this.name = Objects.requireNonNull(name);
        this.settings = settings;
        this.isRuntime = isRuntime;
        format = new LibraryFormat(this);
        units = new Units(this);
        demands = new Demands(this);
        shadows = new Shadows(this);
        resolver = new Resolver(this);
        archives = new ArchiveSearch(this);
        finalBindings = new FinalBindings(this);
        namedLibraries = new NamedLibraries(this);
        merges = new Merges(this);
        line = new LinkLine(this);
        lookups = new Lookups(this);
        exporter = new Exporter(this);
    }

    // What the rest of the kernel uses.

    /** What a compiler produces goes the way of any other object. */
    Definitions compile(Compiler.Job job) {
        return format.adapt(session.reader.compile(job), job.origin());
    }

    /** Whether lookups and other libraries can see this name. */
    boolean exports(int id) {
        if (!table.has(id) || (table.isHidden(id) && !isRuntime)) {
            return false;
        }
        LinkUnit definer = table.definer(id);
        return definer == null || definer.binding(table.definerEntry(id)) != SymbolList.START_STOP;
    }

    /** Whether a unit defines this name, hidden or not, or an archive offers it. */
    boolean has(String symbol) {
        synchronized (table) {
            return table.has(table.names.find(symbol));
        }
    }

    /** The active plugins, which stay until the result is closed. The C runtime's libraries are not shown to them. */
    Hooks hooks() {
        return isRuntime ? Hooks.NONE : session.hooks();
    }

    Explainer explainer() {
        return new Explainer(this);
    }

    Lookups lookups() {
        return lookups;
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("library " + name + " is closed");
        }
    }

    private Unit append(String inputName, InputExpander read, ForInput options) {
        AddedInput input = new AddedInput(this, inputName, options);
        input.adopt(read.files);
        input.file = read.identity;
        boolean appended = false;
        try {
            append(input, read.pieces());
            appended = true;
            return input;
        } catch (InternalError _) {
            throw FileInUse.truncated(Origin.of(inputName));
        } finally {
            if (!appended) {
                input.unmap();
            }
        }
    }

    Unit append(String inputName, Definitions definitions) {
        return append(
                new AddedInput(this, inputName, ForInput.DEFAULT),
                List.of(Piece.of(Origin.of(inputName), definitions, ForInput.DEFAULT)));
    }

    private Unit append(AddedInput input, List<Piece> pieces) {
        if (input.options.has(Options.InputFlag.LAZY)) {
            session.lazyCalls.prepare();
        }
        session.lock(this);
        try {
            checkOpen();
            if (input.options.has(Options.InputFlag.LAZY)) {
                Laziness.review(this);
            }
            line.append(input, pieces);
            session.inputsChanged();
            return input;
        } finally {
            session.unlock();
        }
    }

    private Unit add(Input input, InputOption... options) {
        checkOpen();
        InputExpander read = new InputExpander(this);
        ForInput chosen = ForInput.of(options);
        read.input(input, chosen);
        return append(input.origin().file(), read, chosen);
    }

    // The public API.

    @Override
    public String name() {
        return name;
    }

    @Override
    public Unit add(Path file, InputOption... options) {
        checkOpen();
        InputExpander read = new InputExpander(this);
        ForInput chosen = ForInput.of(options);
        read.file(file, chosen);
        return append(file.toString(), read, chosen);
    }

    @Override
    public Unit add(URL resource, InputOption... options) {
        return add(InputReader.open(Objects.requireNonNull(resource, "there is no such resource")), options);
    }

    @Override
    public Unit add(String inputName, byte[] bytes, InputOption... options) {
        return add(Input.copyOf(inputName, bytes), options);
    }

    @Override
    public Unit add(String inputName, MemorySegment bytes, InputOption... options) {
        boolean viewable = bytes.isNative() || bytes.heapBase().orElse(null) instanceof byte[];
        MemorySegment readable = viewable ? bytes : MemorySegment.ofArray(bytes.toArray(ValueLayout.JAVA_BYTE));
        return add(new Input(Origin.of(inputName), readable, null), options);
    }

    @Override
    public ReplaceableUnit addReplaceable(Path file, InputOption... options) {
        return addReplaceable(Input.read(file), options);
    }

    @Override
    public ReplaceableUnit addReplaceable(String inputName, byte[] bytes, InputOption... options) {
        return addReplaceable(Input.copyOf(inputName, bytes), options);
    }

    private ReplaceableUnit addReplaceable(Input bytes, InputOption... options) {
        checkOpen();
        AddedInput input = new AddedInput(this, bytes.origin().file(), ForInput.of(options));
        Replaceable replaceable = new Replaceable(input);
        input.replaceable = replaceable;
        append(input, List.of(replaceable.read(bytes)));
        return replaceable;
    }

    @Override
    public Unit add(UnitSource source) {
        return append(source.name(), new Promised(source, session.host.nativeFormat()));
    }

    @Override
    public Unit addLibrary(String libraryName, InputOption... options) {
        checkOpen();
        Path file = new InputExpander(this).findLibrary(Origin.NONE, libraryName, ForInput.of(options));
        return file == null ? append("-l" + libraryName, Synthetic.addresses(Map.of())) : add(file, options);
    }

    @Override
    public Unit define(String symbol, MemorySegment address) {
        return append("<define " + symbol + ">", Synthetic.addresses(Map.of(symbol, address)));
    }

    @Override
    public Unit alias(String symbol, String target, long offset) {
        return append("<alias " + symbol + ">", new Synthetic.Alias(symbol, target, offset));
    }

    @Override
    public Unit require(String symbol) {
        return append("<require " + symbol + ">", new Synthetic.Requirement(symbol));
    }

    @Override
    public void linkAgainst(SymbolLookup other) {
        if (Objects.requireNonNull(other) == this || linkOrder.contains(other)) {
            return;
        }
        List<FinalBindings.Exposed> exposed;
        session.lock(this);
        try {
            checkOpen();
            exposed = finalBindings.exposed();
        } finally {
            session.unlock();
        }
        finalBindings.checkNewLookup(other, exposed);
        session.lock(this);
        try {
            if (linkOrder.contains(other)) {
                return;
            } else if (other instanceof SessionLibrary library && library.session == session) {
                library.checkOpen();
                library.linkedFrom.add(this);
            }
            linkOrder.add(other);
            session.inputsChanged();
        } finally {
            session.unlock();
        }
    }

    @Override
    public Optional<MemorySegment> find(String symbol) {
        Optional<MemorySegment> known = found.get(symbol);
        return known != null ? known : lookups.find(symbol, SymbolState.INITIALIZED);
    }

    @Override
    public Optional<MemorySegment> find(String symbol, SymbolState state) {
        Lookups.checkAwaitable(state);
        Optional<MemorySegment> known = found.get(symbol);
        return known != null ? known : lookups.find(symbol, state);
    }

    @Override
    public Map<String, MemorySegment> findAll(Collection<String> symbols, SymbolState state) {
        Lookups.checkAwaitable(state);
        return lookups.findAll(List.copyOf(symbols), state);
    }

    @Override
    public CompletableFuture<Optional<MemorySegment>> findAsync(String symbol) {
        Optional<MemorySegment> known = found.get(symbol);
        return known != null
                ? CompletableFuture.completedFuture(known)
                : CompletableFuture.supplyAsync(
                        () -> find(symbol),
                        Thread.ofPlatform().name("tenon-lookup").daemon()::start);
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        checkOpen();
        return format.convention.downcall(function, descriptor, options);
    }

    @Override
    public MemorySegment upcall(
            MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler) {
        checkOpen();
        return format.conventionForUpcall()
                .upcall(
                        this,
                        session.upcalls.add(target, descriptor, handler),
                        descriptor,
                        java.lang.foreign.Arena.global());
    }

    @Override
    public MethodHandle guardedDowncall(
            MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        checkOpen();
        return format.platform().guard(this, function, descriptor, options);
    }

    @Override
    public void exportTo(MethodHandles.Lookup caller, ExportOption... options) {
        exporter.exportTo(caller, new ExportRequest(options));
    }

    @Override
    public void initialize() {
        session.starter.start(new Linking(this, Linking.Goal.INITIALIZED).linkEverything());
    }

    @Override
    public List<LinkedUnit> check() {
        return new Linking(this, Linking.Goal.TRIAL).tryEverything();
    }

    @Override
    public void runMain() {
        checkOpen();
        if (session.program() == null) {
            throw new IllegalStateException("only a session that owns the process can run a program");
        }
        format.platform().runMain(this);
    }

    @Override
    public Optional<SymbolState> state(String symbol) {
        checkOpen();
        return new Listing(this).state(demands.ownName(symbol));
    }

    @Override
    public List<Symbol> symbols() {
        return new Listing(this).symbols();
    }

    @Override
    public Optional<Symbol> symbolAt(long address) {
        return new Listing(this).symbolAt(address);
    }

    @Override
    public MemoryUse memory() {
        return new Listing(this).memory();
    }

    @Override
    public Lease lease() {
        synchronized (session.progress) {
            checkOpen();
            return leases.take(session);
        }
    }

    @Override
    public void close() {
        if (!exporter.putsOffClose()) {
            session.unloader.close(new Unloader.Request(List.of(), List.of(this), false));
        }
    }

    @Override
    public boolean closeWhenIdle(Duration timeout) throws InterruptedException {
        return Idleness.whenIdle(this::close, timeout);
    }

    /** Whether segments belong to the caller's arena, and that is still open. */
    boolean hasLiveArena() {
        Arena arena = settings.arena();
        return arena != null && arena.scope().isAlive();
    }

    @Override
    public String toString() {
        return name;
    }
}
