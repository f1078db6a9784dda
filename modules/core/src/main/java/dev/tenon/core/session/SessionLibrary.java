package dev.tenon.core.session;

import dev.tenon.core.ExportOption;
import dev.tenon.core.InputOption;
import dev.tenon.core.Lease;
import dev.tenon.core.Library;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.Unit;
import dev.tenon.core.batch.Generators;
import dev.tenon.core.batch.Request;
import dev.tenon.core.input.HostResources;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.input.Promised;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.jvm.ExportRequest;
import dev.tenon.core.jvm.Exporter;
import dev.tenon.core.jvm.SessionExports;
import dev.tenon.core.lifetime.CloseRequest;
import dev.tenon.core.lifetime.Idleness;
import dev.tenon.core.lifetime.InputLife;
import dev.tenon.core.lifetime.LibraryLife;
import dev.tenon.core.lifetime.Refusal;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.link.Origin;
import dev.tenon.core.live.LazyCode;
import dev.tenon.core.spi.DefinitionGenerator;
import dev.tenon.core.spi.UnitSource;
import dev.tenon.core.support.Options.ForInput;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.symbols.FinalBindings;
import dev.tenon.core.symbols.FoundNames;
import dev.tenon.core.symbols.Namespace;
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
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A library, as its user holds it. */
public final class SessionLibrary implements Library, Namespace.Face, Generators.Recipient {
    /** All that a repeated lookup reads. */
    private final FoundNames found;

    private final LinkSession session;
    private final Namespace library;
    private final Additions additions;
    private final Lookups lookups;
    private volatile @Nullable Exporter exporter;

    SessionLibrary(LinkSession session, String name, LibrarySettings settings, boolean isRuntime) {
        this.session = session;
        library = new Namespace(session.core, this, name, settings, isRuntime);
        LinkLine.attachTo(library);
        found = library.found;
        additions = new Additions(session, library);
        lookups = new Lookups(library, session.linkings);
    }

    @Override
    public Namespace namespace() {
        return library;
    }

    Lookups lookups() {
        return lookups;
    }

    void takeFormatOf(Path file) {
        String format = library.format.formatOf(file);
        library.lock.lock();
        try {
            LinkLine.of(library).fixFormat(format, Origin.of(file.toString()));
        } finally {
            library.lock.unlock();
        }
    }

    @Override
    public String name() {
        return library.name();
    }

    // Adding.

    @Override
    public Unit add(Path file, InputOption... options) {
        return additions.add(Objects.requireNonNull(file), ForInput.of(options));
    }

    @Override
    public Unit add(URL resource, InputOption... options) {
        Input bytes = InputReader.open(Objects.requireNonNull(resource, "there is no such resource"));
        return additions.add(bytes, ForInput.of(options));
    }

    @Override
    public Unit addResource(Class<?> owner, String path, InputOption... options) {
        ForInput chosen = ForInput.of(options);
        library.checkOpen();
        return additions.add(
                InputReader.open(HostResources.find(owner, path, library.session.host.classifier())), chosen);
    }

    @Override
    public Unit add(String inputName, byte[] bytes, InputOption... options) {
        return additions.add(Input.copyOf(inputName, bytes), ForInput.of(options));
    }

    @Override
    public Unit add(String inputName, MemorySegment bytes, InputOption... options) {
        boolean viewable = bytes.isNative() || bytes.heapBase().orElse(null) instanceof byte[];
        MemorySegment readable = viewable ? bytes : MemorySegment.ofArray(bytes.toArray(ValueLayout.JAVA_BYTE));
        return additions.add(new Input(Origin.of(inputName), readable, null), ForInput.of(options));
    }

    @Override
    public ReplaceableUnit addReplaceable(Path file, InputOption... options) {
        return additions.addReplaceable(Input.read(file), ForInput.of(options));
    }

    @Override
    public ReplaceableUnit addReplaceable(String inputName, byte[] bytes, InputOption... options) {
        return additions.addReplaceable(Input.copyOf(inputName, bytes), ForInput.of(options));
    }

    @Override
    public Unit add(UnitSource source) {
        return additions.add(source.name(), new Promised(source, library.session.host.nativeFormat()));
    }

    @Override
    public Unit addLibrary(String libraryName, InputOption... options) {
        return additions.addLibrary(libraryName, ForInput.of(options));
    }

    @Override
    public Unit define(String symbol, MemorySegment address) {
        return additions.add("<define " + symbol + ">", Synthetic.addresses(Map.of(symbol, address)));
    }

    @Override
    public Unit alias(String symbol, String target, long offset) {
        return additions.add("<alias " + symbol + ">", new Synthetic.Alias(symbol, target, offset));
    }

    @Override
    public Unit require(String symbol) {
        return additions.add("<require " + symbol + ">", new Synthetic.Requirement(symbol));
    }

    @Override
    public Unit addGenerated(
            String inputName, String name, DefinitionGenerator.Definition definition, Hooks.Owner plugin) {
        SessionUnit unit = definition instanceof DefinitionGenerator.Code code
                ? additions.add(Input.copyOf(inputName, code.bytes()), ForInput.DEFAULT)
                : additions.add(
                        inputName,
                        Synthetic.addresses(Map.of(name, ((DefinitionGenerator.Address) definition).address())));
        plugin.hold();
        if (!InputLife.of(unit.input).whenFreed(plugin::release)) {
            plugin.release();
        }
        return unit;
    }

    @Override
    public void takeBackGenerated(Unit unit) {
        boolean linked;
        library.lock.lock();
        try {
            linked = LinkLine.of(library).hasLinkedUnits(((SessionUnit) unit).input);
        } finally {
            library.lock.unlock();
        }
        try {
            if (!linked) {
                unit.close();
            }
        } catch (Refusal nowInUse) {
            // By another thread's link.
        }
    }

    @Override
    public void linkAgainst(SymbolLookup other) {
        if (Objects.requireNonNull(other) == this) {
            return;
        } else if (Pinning.isNeeded()) {
            Pinning.runRepeatable(() -> appendToLinkOrder(other));
        } else {
            appendToLinkOrder(other);
        }
    }

    private void appendToLinkOrder(SymbolLookup other) {
        Namespace theirs = other instanceof SessionLibrary known ? known.library : null;
        FinalBindings bindings = LinkLine.of(library).resolver.finalBindings();
        List<FinalBindings.Exposed> exposed;
        library.lockToChange();
        try {
            library.checkOpen();
            if (library.linkOrder.rankOf(other) >= 0) {
                return;
            }
            exposed = bindings.exposed();
        } finally {
            library.lock.unlock();
        }
        bindings.checkNewLookup(other, theirs, exposed);
        library.lockToChange();
        try {
            library.checkOpen();
            if (theirs != null && theirs.session == library.session) {
                theirs.checkOpen();
            }
            if (library.linkOrder.rankOf(other) < 0) {
                library.linkOrder.add(other, theirs);
                library.session.inputsChanged();
            }
        } finally {
            library.lock.unlock();
        }
    }

    // Finding.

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
    public void initialize() {
        Request everything = Request.forLibrary(Request.Goal.INITIALIZED);
        if (Pinning.isNeeded()) {
            Pinning.runRepeatable(() -> session.linkings.linkAndStart(library, everything));
        } else {
            session.linkings.linkAndStart(library, everything);
        }
    }

    @Override
    public List<LinkedUnit> check() {
        return Pinning.isNeeded() ? Pinning.callRepeatable(this::tryOut) : tryOut();
    }

    private List<LinkedUnit> tryOut() {
        return session.linkings
                .begin(library, Request.forLibrary(Request.Goal.TRIAL))
                .tryOut();
    }

    // Calling.

    @Override
    public <T> T bind(Class<T> type) {
        return type.cast(bind(new Binder(library, lookups, type, null)));
    }

    @Override
    public <T> T bind(Class<T> type, String function) {
        return type.cast(bind(new Binder(library, lookups, type, Objects.requireNonNull(function))));
    }

    private static Object bind(Binder binder) {
        return Pinning.isNeeded() ? Pinning.callRepeatable(binder::bind) : binder.bind();
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return Pinning.isNeeded()
                ? Pinning.call(() -> newDowncall(function, descriptor, options))
                : newDowncall(function, descriptor, options);
    }

    private MethodHandle newDowncall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        library.checkOpen();
        MethodHandle handle = library.format.convention().downcall(function, descriptor, options);
        // Nothing under a critical call may enter Java, as a first call does.
        LazyCode lazy = session.lazyCodeIfAny();
        if (lazy != null && isCritical(options)) {
            lazy.endAround(library);
        }
        return handle;
    }

    private static boolean isCritical(Linker.Option... options) {
        for (Linker.Option option : options) {
            if (option.equals(Linker.Option.critical(true)) || option.equals(Linker.Option.critical(false))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public MethodHandle guardedDowncall(
            MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        library.checkOpen();
        ObjectPlatform platform = library.format.platform();
        return Pinning.isNeeded()
                ? Pinning.call(() -> platform.guard(this, function, descriptor, options))
                : platform.guard(this, function, descriptor, options);
    }

    @Override
    public MemorySegment upcall(
            MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler) {
        library.checkOpen();
        return Pinning.isNeeded()
                ? Pinning.call(() -> session.upcalls().create(library, target, descriptor, handler))
                : session.upcalls().create(library, target, descriptor, handler);
    }

    @Override
    public void exportTo(MethodHandles.Lookup caller, ExportOption... options) {
        Objects.requireNonNull(caller);
        ExportRequest request = new ExportRequest(options);
        session.checkOpen();
        if (library.session.host.isIsolated()) {
            throw Origin.of(name())
                    .error(
                            Problem.Kind.UNSUPPORTED,
                            "exportTo is not available in an isolated session, whose code the JVM cannot call itself");
        } else if (Pinning.isNeeded()) {
            Pinning.run(() -> exporter().exportTo(caller, request));
        } else {
            exporter().exportTo(caller, request);
        }
    }

    private Exporter exporter() {
        SessionExports exports = session.exports();
        synchronized (additions) {
            Exporter known = exporter == null ? new Exporter(library, exports, session.linkings) : exporter;
            exporter = known;
            return known;
        }
    }

    @Override
    public void runMain() {
        library.checkOpen();
        if (library.session.program() == null) {
            throw new IllegalStateException("only a session that owns the process can run a program");
        } else if (Pinning.isNeeded()) {
            Pinning.run(() -> library.format.platform().runMain(this));
        } else {
            library.format.platform().runMain(this);
        }
    }

    // Asking.

    @Override
    public Optional<SymbolState> state(String symbol) {
        Listing listing = new Listing(library);
        return Pinning.isNeeded() ? Pinning.call(() -> listing.state(symbol)) : listing.state(symbol);
    }

    @Override
    public List<Symbol> symbols() {
        Listing listing = new Listing(library);
        return Pinning.isNeeded() ? Pinning.callRepeatable(listing::symbols) : listing.symbols();
    }

    @Override
    public Optional<Symbol> symbolAt(long address) {
        Listing listing = new Listing(library);
        return Pinning.isNeeded() ? Pinning.callRepeatable(() -> listing.symbolAt(address)) : listing.symbolAt(address);
    }

    @Override
    public MemoryUse memory() {
        Listing listing = new Listing(library);
        return Pinning.isNeeded() ? Pinning.callRepeatable(listing::memory) : listing.memory();
    }

    // Closing.

    @Override
    public Lease lease() {
        LibraryLife life = LibraryLife.of(library);
        return Pinning.isNeeded() ? Pinning.call(life::lease) : life.lease();
    }

    @Override
    public void close() {
        close(true);
    }

    @Override
    public boolean closeWhenIdle(Duration timeout) throws InterruptedException {
        return Idleness.whenIdle(() -> close(false), timeout);
    }

    /** For a library whose arena has closed. */
    void closeWhenAllowed() {
        try {
            close();
        } catch (Refusal notYet) {
            Pinning.run(() -> session.unloader.postponed.closeWhenAllowed(this::close));
        }
    }

    private void close(boolean patient) {
        try {
            if (Pinning.isNeeded()) {
                Pinning.runRepeatable(() -> closeNow(patient));
            } else {
                closeNow(patient);
            }
        } catch (OutOfMemoryError shortage) {
            session.unloader.oweClose(library);
            throw shortage;
        }
    }

    private void closeNow(boolean patient) {
        Exporter exports = exporter;
        if (exports == null || !exports.putsOffClose()) {
            session.unloader.close(CloseRequest.ofLibraries(List.of(library)), patient);
        }
    }

    @Override
    public String toString() {
        return name();
    }
}
