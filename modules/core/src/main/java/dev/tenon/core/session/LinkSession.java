package dev.tenon.core.session;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.Plugins;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.batch.Linkings;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.input.KeptArchives;
import dev.tenon.core.input.Platforms;
import dev.tenon.core.input.Transforms;
import dev.tenon.core.jvm.HookRegistration;
import dev.tenon.core.jvm.SessionExports;
import dev.tenon.core.jvm.Upcalls;
import dev.tenon.core.lifetime.Idleness;
import dev.tenon.core.lifetime.Starter;
import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.link.Extensions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.NoRegistry;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SessionContext.Program;
import dev.tenon.core.live.LazyCode;
import dev.tenon.core.live.Replaceable;
import dev.tenon.core.lto.IrMaterializer;
import dev.tenon.core.spi.LazyFailureHandler;
import dev.tenon.core.support.Options;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.support.Providers;
import dev.tenon.core.support.Task;
import dev.tenon.core.symbols.SessionCore;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A session: its layers, wired together, and the features that it has come to need. */
public final class LinkSession implements Session {
    final SessionCore core;
    final Unloader unloader;
    final Linkings linkings;
    final IrMaterializer materializer = new IrMaterializer();
    final HookRegistration exitHook;
    /** See {@link Replaceable}. */
    final Task variablesChanging = new Task("the replacement of", "another unit");

    private final @Nullable LazyFailureHandler lazyFailures;
    private final KeptArchives archives;
    private final AtomicBoolean leftHost = new AtomicBoolean();

    // Each is made when it is first needed, so that a session loads no feature that it does not use.
    private volatile @Nullable LazyCode lazyCode;
    private volatile @Nullable SessionExports exports;
    private @Nullable Upcalls upcalls;
    private volatile boolean hasReplaceable;

    LinkSession(
            Platforms platforms,
            InputReader reader,
            KeptArchives archives,
            @Nullable Program program,
            @Nullable LazyFailureHandler lazyFailures) {
        this.lazyFailures = lazyFailures;
        this.archives = archives;
        List<Extensions> registries = Providers.load(Extensions.class);
        core = new SessionCore(platforms, reader, registries.isEmpty() ? null : registries.getFirst(), program);
        unloader = new Unloader(core);
        linkings = new Linkings(new Starter(core.progress), materializer);
        materializer.linkWith(linkings);
        exitHook = new HookRegistration(core, unloader);
        platforms.open(new PlatformView(this));
        if (core.plugins != null) {
            core.plugins.open(core.host, program != null);
        }
        if (program == null) {
            exitHook.install();
        }
    }

    void checkOpen() {
        SessionExports held = exports;
        if (!unloader.isSessionOpen() || (held != null && held.isClosePutOff())) {
            throw new IllegalStateException("the session is closed");
        }
    }

    // The features.

    /** Null if there has been no lazy input. */
    @Nullable
    LazyCode lazyCodeIfAny() {
        return lazyCode;
    }

    /** No lock may be held. Making it links a helper, so two threads may both make one; the first is kept. */
    LazyCode lazyCode() {
        LazyCode known = lazyCode;
        if (known != null) {
            return known;
        }
        LazyCode made = new LazyCode(core, linkings, lazyFailures);
        exitHook.require(HookRegistration.Need.TENON);
        synchronized (this) {
            if (lazyCode == null) {
                linkings.deferWith(made);
                lazyCode = made;
            }
            return Objects.requireNonNull(lazyCode);
        }
    }

    synchronized Upcalls upcalls() {
        upcalls = upcalls == null ? new Upcalls(core.host, exitHook) : upcalls;
        return upcalls;
    }

    synchronized SessionExports exports() {
        SessionExports known = exports == null ? new SessionExports(core, unloader, exitHook, this::upcalls) : exports;
        exports = known;
        return known;
    }

    void noteReplaceable() {
        hasReplaceable = true;
    }

    boolean hasReplaceable() {
        return hasReplaceable;
    }

    // The public API.

    @Override
    public Library newLibrary(String name, LibraryOption... options) {
        return Pinning.isNeeded() ? Pinning.callRepeatable(() -> create(name, options)) : create(name, options);
    }

    private Library create(String name, LibraryOption... options) {
        checkOpen();
        SessionLibrary library = new SessionLibrary(this, name, Options.forLibrary(options), false);
        unloader.register(library.namespace());
        boolean created = false;
        try {
            for (LibraryOption option : options) {
                if (option instanceof Options.FormatOf(Path file)) {
                    library.takeFormatOf(file);
                }
            }
            Arena arena = library.namespace().settings.arena();
            if (arena != null) {
                core.host.onClose(arena, library::closeWhenAllowed);
            }
            created = true;
            return library;
        } finally {
            if (!created) {
                library.close();
            }
        }
    }

    @Override
    public MemorySegment upcall(
            MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler) {
        checkOpen();
        return Pinning.isNeeded()
                ? Pinning.call(() -> upcalls().create(target, descriptor, handler))
                : upcalls().create(target, descriptor, handler);
    }

    @Override
    public byte[] compile(String name, byte[] ir) {
        checkOpen();
        return Pinning.isNeeded() ? Pinning.call(() -> compile(Origin.of(name), ir)) : compile(Origin.of(name), ir);
    }

    private byte[] compile(Origin origin, byte[] ir) {
        if (core.reader.read(Input.of(origin, ir)) instanceof Intermediate module) {
            try (Hooks hooks = core.hooks()) {
                return Transforms.compile(hooks, core.reader, module, origin);
            }
        }
        throw origin.error(Problem.Kind.UNSUPPORTED, "is not LLVM IR");
    }

    @Override
    public String triple() {
        return core.host.triple();
    }

    @Override
    public String classifier() {
        return core.host.classifier();
    }

    @Override
    public Arena newArena() {
        checkOpen();
        return core.host.newArena();
    }

    @Override
    public String getString(MemorySegment pointer) {
        return core.host.textAt(checked(pointer, 0));
    }

    @Override
    public void copy(MemorySegment source, MemorySegment target, long bytes) {
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("the target is read-only");
        }
        core.host.copy(checked(source, bytes), checked(target, bytes), bytes);
    }

    private static MemorySegment checked(MemorySegment pointer, long bytes) {
        if (pointer.isNative() && pointer.address() == 0) {
            throw new IllegalArgumentException("the pointer is null");
        }
        Objects.checkFromIndexSize(
                0, bytes, pointer.isNative() && pointer.byteSize() == 0 ? Long.MAX_VALUE : pointer.byteSize());
        return pointer;
    }

    @Override
    public Plugins plugins() {
        return core.plugins == null ? NoRegistry.INSTANCE : core.plugins;
    }

    @Override
    public void close() {
        close(true);
    }

    @Override
    public boolean closeWhenIdle(Duration timeout) throws InterruptedException {
        return Idleness.whenIdle(() -> close(false), timeout);
    }

    private void close(boolean patient) {
        if (Pinning.isNeeded()) {
            Pinning.runRepeatable(() -> closeNow(patient));
        } else {
            closeNow(patient);
        }
    }

    private void closeNow(boolean patient) {
        SessionExports held = exports;
        if (held != null && held.putsOffClose(this::close, patient)) {
            return;
        }
        try {
            unloader.closeSession(patient);
        } finally {
            if (unloader.hasSessionEnded() && !leftHost.getAndSet(true)) {
                leaveHost();
            }
        }
    }

    private void leaveHost() {
        exitHook.remove();
        materializer.close();
        core.reader.closeCompiler();
        core.reader.close();
        archives.close();
        if (core.plugins != null) {
            core.plugins.close();
        }
        if (!unloader.keepsMemory()) {
            core.host.close();
        }
    }
}
