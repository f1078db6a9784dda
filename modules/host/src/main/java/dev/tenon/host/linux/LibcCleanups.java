package dev.tenon.host.linux;

import dev.tenon.core.link.Loaders;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.core.link.UnloadCleanups.Stage;
import dev.tenon.stubs.libc.LibC;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;

/**
 * Registers the {@linkplain UnloadCleanups unload cleanups} that call the C library. Each method returns its cleanup's
 * number.
 */
final class LibcCleanups {
    private static final long MAX_PAUSE_MILLIS = 1000;

    /** Becomes unreachable with Tenon's class loader. */
    private static final class Lifetime {
        static final Arena ARENA = Arena.ofAuto();

        static {
            onCollection(ARENA, UnloadCleanups.runner());
        }

        static void begin() {}
    }

    private static final LibcCleanups IN_JVM = new LibcCleanups(true);

    /** An executor needs none, since all that it holds goes with it. */
    private static final LibcCleanups NONE = new LibcCleanups(false);

    private final boolean isOwnProcess;

    private LibcCleanups(boolean isOwnProcess) {
        this.isOwnProcess = isOwnProcess;
    }

    static LibcCleanups in(LinuxProcess process) {
        return process.isJvm() ? IN_JVM : NONE;
    }

    boolean isEnabled() {
        return isOwnProcess && UnloadCleanups.isEnabled();
    }

    /**
     * Has the cleanups run when Tenon's class loader is collected. Until this is called, only a session that is open
     * holds anything.
     */
    void arm() {
        if (isEnabled()) {
            Lifetime.begin();
        }
    }

    /** Runs an action when an automatic arena is collected, and adds nothing that would hold Tenon meanwhile. */
    @SuppressWarnings("unchecked")
    static void onCollection(Arena arena, Runnable action) {
        Consumer<MemorySegment> cleanup = UnloadCleanups.isEnabled()
                ? Loaders.implement(
                        Consumer.class,
                        MethodHandles.dropArguments(
                                Loaders.method(Runnable.class, "run").bindTo(action), 0, Object.class))
                : _ -> action.run();
        var _ = MemorySegment.NULL.reinterpret(arena, cleanup);
    }

    long close(int descriptor) {
        return isEnabled()
                ? UnloadCleanups.register(Stage.FILES, LibC.close$handle(), descriptor)
                : UnloadCleanups.NONE;
    }

    long unmap(long address, long size) {
        return isEnabled()
                ? UnloadCleanups.register(Stage.MEMORY, LibC.munmap$handle(), address, size)
                : UnloadCleanups.NONE;
    }

    long unload(Stage stage, long library) {
        return isEnabled() ? UnloadCleanups.register(stage, LibC.dlclose$handle(), library) : UnloadCleanups.NONE;
    }

    /** Unloads a library if one of its functions says so. */
    long unloadIf(long isIdle, long library) {
        if (!isEnabled()) {
            return UnloadCleanups.NONE;
        }
        MethodHandle close = MethodHandles.dropReturn(MethodHandles.insertArguments(LibC.dlclose$handle(), 0, library));
        MethodHandle test = MethodHandles.filterReturnValue(calling(isIdle, 0, 0), isNotZero());
        return UnloadCleanups.register(
                Stage.FILES, MethodHandles.guardWithTest(test, close, MethodHandles.empty(close.type())));
    }

    /** Calls a function with the bounds of a range. */
    long callWith(Stage stage, long function, long start, long end) {
        return !isEnabled() ? UnloadCleanups.NONE : UnloadCleanups.register(stage, calling(function, start, end));
    }

    /** The same for a function that returns something but zero if the range is still in use. */
    long keepMemoryIf(long function, long start, long end) {
        return !isEnabled()
                ? UnloadCleanups.NONE
                : UnloadCleanups.registerCheck(
                        Stage.DESTROYED, MethodHandles.filterReturnValue(calling(function, start, end), isNotZero()));
    }

    /** A call with two arguments, and a third that is zero. */
    private static MethodHandle calling(long function, long first, long second) {
        MethodHandle call =
                Linker.nativeLinker().downcallHandle(MemorySegment.ofAddress(function), LibC.mprotect$descriptor());
        return MethodHandles.insertArguments(call, 0, first, second, 0L);
    }

    long unregister(long owner) {
        return isEnabled()
                ? UnloadCleanups.register(Stage.REGISTRATIONS, LibC.__cxa_finalize$handle(), owner)
                : UnloadCleanups.NONE;
    }

    /** Calls a function that takes no arguments. If that returns anything but zero, nothing more is freed. */
    long call(Stage stage, long function) {
        if (!isEnabled()) {
            return UnloadCleanups.NONE;
        }
        MethodHandle call =
                Linker.nativeLinker().downcallHandle(MemorySegment.ofAddress(function), LibC.dlerror$descriptor());
        return UnloadCleanups.registerCheck(stage, MethodHandles.filterReturnValue(call, isNotZero()));
    }

    long keepMemoryIfLoaded(String path) {
        return isEnabled() ? UnloadCleanups.registerCheck(Stage.UNLOADED, isLoaded(path)) : UnloadCleanups.NONE;
    }

    long awaitExport(String path) {
        return isEnabled() ? UnloadCleanups.register(Stage.EXPORTS, untilUnloaded(path)) : UnloadCleanups.NONE;
    }

    /** Polls ever less often: the system's loader can announce an unload only under its own lock. */
    static MethodHandle untilUnloaded(String path) {
        MethodHandle twice =
                MethodHandles.insertArguments(Loaders.method(Math.class, "multiplyExact", long.class, int.class), 1, 2);
        MethodHandle capped = MethodHandles.insertArguments(
                Loaders.method(Math.class, "min", long.class, long.class), 1, MAX_PAUSE_MILLIS);
        MethodHandle pause = MethodHandles.foldArguments(
                MethodHandles.filterReturnValue(twice, capped), Loaders.method(Thread.class, "sleep", long.class));
        return MethodHandles.dropReturn(MethodHandles.whileLoop(
                MethodHandles.constant(long.class, 1L),
                MethodHandles.dropArguments(isLoaded(path), 0, long.class),
                pause));
    }

    /** {@link DlHandle#isLoaded}, without Tenon. */
    private static MethodHandle isLoaded(String path) {
        MethodHandle text = Loaders.method(MemorySegment.class, "address")
                .bindTo(Arena.ofAuto().allocateFrom(path));
        MethodHandle open =
                MethodHandles.insertArguments(LibC.dlopen$handle(), 1, DlHandle.RTLD_NOW | DlHandle.RTLD_NOLOAD);
        MethodHandle close = MethodHandles.dropReturn(LibC.dlclose$handle());
        MethodHandle closeIfOpen = MethodHandles.guardWithTest(isNotZero(), close, MethodHandles.empty(close.type()));
        return MethodHandles.filterReturnValue(
                MethodHandles.filterReturnValue(text, open), MethodHandles.foldArguments(isNotZero(), closeIfOpen));
    }

    /** The cast takes the sign's lowest bit. */
    private static MethodHandle isNotZero() {
        return MethodHandles.explicitCastArguments(
                Loaders.method(Long.class, "signum", long.class), MethodType.methodType(boolean.class, long.class));
    }
}
