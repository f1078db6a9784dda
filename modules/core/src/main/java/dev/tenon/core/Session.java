package dev.tenon.core;

import dev.tenon.core.session.LinkSession;
import dev.tenon.core.session.SessionBuilder;
import dev.tenon.core.spi.LazyFailureHandler;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.spi.Plugin;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * A set of libraries that are linked into this JVM and may refer to each other.
 *
 * {@snippet :
 * try (Session session = Session.open()) {
 *     Library db = session.newLibrary("db");
 *     db.add(Path.of("libsqlite3.a"));
 *     MemorySegment open = db.findOrThrow("sqlite3_open");
 * }
 * }
 *
 * <p>Every method of a session, its libraries and their units may be called from any thread, unless a library is
 * {@linkplain LibraryOption#tiedTo tied to} a confined arena. Once the session is closed, methods that would make
 * something throw {@link IllegalStateException}.
 *
 * <p>If a session is still open when the JVM shuts down, its destructors run after the application's shutdown hooks have
 * returned, and can still make upcalls. A library that is leased or has a call under way at that point runs none, nor do
 * those that it needs. Calls into the other libraries then throw {@link IllegalStateException} on any other thread. Tenon
 * cannot see calls through JNI, or into a library that is tied to an arena. A session that has {@linkplain Library#exportTo
 * exported} a library, and has no upcall or lazy input, leaves its destructors to the process's exit.
 *
 * <p>The JVM needs {@code --enable-native-access=dev.tenon.host,dev.tenon.stubs}, or on the class path {@code
 * --enable-native-access=ALL-UNNAMED}.
 */
public sealed interface Session extends AutoCloseable permits LinkSession {
    /**
     * Opens a session with the default settings.
     *
     * @throws LinkException if this host is not supported, or a module that Tenon needs is absent
     */
    static Session open() {
        return builder().open();
    }

    /** Starts with the default settings. */
    static Builder builder() {
        return new SessionBuilder();
    }

    /**
     * Creates an empty library. The name appears in messages and need not be unique.
     *
     * @throws IllegalStateException if the session is closed
     */
    Library newLibrary(String name, LibraryOption... options);

    /**
     * Makes a native function pointer for a Java method, valid until the session has closed. If the method throws, the
     * handler gets the exception and the native caller gets zero, where a plain upcall stub would end the JVM. A call that
     * is made after the JVM has stopped, as from a shared library's exit handler, gets zero too.
     *
     * @throws IllegalArgumentException if the method's type is not the descriptor's
     */
    MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler);

    /**
     * Compiles LLVM IR, as bitcode or text, to an object with this session's settings and its plugins' transforms, and
     * links nothing. A machine with no LLVM can add the result.
     *
     * @throws LinkException if it is not valid IR, or LLVM is not installed
     */
    byte[] compile(String name, byte[] ir);

    /** The target that code must be compiled for to be this host's own, such as {@code x86_64-unknown-linux-gnu}. */
    String triple();

    /** A short name for this host, such as {@code linux-x86_64}, for the folder of a jar that has code for several. */
    String classifier();

    /**
     * Returns an arena whose memory Java and the session's code see at one address. Any thread may use it, and it cannot
     * close during a call that was given its memory. It is the caller's to close, and outlasts the session and a crash.
     * Without {@linkplain Builder#isolated isolation} it is {@link Arena#ofShared}.
     */
    Arena newArena();

    /**
     * Reads the UTF-8 C string at a pointer that the session's code has given, also if that is in an executor's own memory.
     * A segment of size 0 is trusted, as it would be by a function that was given it. This and {@link #copy} also work
     * in an upcall from a destructor.
     *
     * @throws IllegalArgumentException if the pointer is null
     */
    String getString(MemorySegment pointer);

    /**
     * Copies bytes between segments, either of which may be a variable or a pointer of the session's code, also in an
     * executor's own memory. A native segment of size 0 is trusted to have that many.
     *
     * @throws IndexOutOfBoundsException if any other segment is smaller
     * @throws IllegalArgumentException if a pointer is null, or the target is read-only
     */
    void copy(MemorySegment source, MemorySegment target, long bytes);

    /** The session's plugins, which are unloaded when it closes. */
    Plugins plugins();

    /**
     * Closes every library, dependents first, and waits for a {@link ReplaceableUnit#reclaim} that is under way. Closing
     * again does nothing, but waits for a close that another thread has under way. What is {@linkplain Library#exportTo
     * exported} stays until its class loaders have gone, and the close is finished then.
     *
     * @throws IllegalStateException if some of the code is being called or started, is leased, or is needed by another
     *     session. No destructor has run then.
     * @throws LinkException if a platform or a listener threw. The session has closed all the same.
     */
    @Override
    void close();

    /**
     * Closes the session once none of its code is in use. Returns false if it is still in use after the timeout.
     *
     * @throws IllegalStateException if another session needs some of the code
     * @throws InterruptedException if the thread is interrupted while it waits
     */
    boolean closeWhenIdle(Duration timeout) throws InterruptedException;

    /**
     * The settings of a session. A builder is for one thread, and each setter returns it. Files and plugins that it names
     * are not looked at before {@link #open}.
     */
    sealed interface Builder permits SessionBuilder {
        /** Adds a platform to those that {@link java.util.ServiceLoader} finds. */
        Builder platform(Platform platform);

        /** Adds plugins, which are {@linkplain Plugins#load(PluginSource...) loaded} together as the session opens. */
        Builder plugin(PluginSource source);

        /** Adds one plugin. */
        default Builder plugin(Plugin plugin) {
            return plugin(PluginSource.of(plugin));
        }

        /** Sets whether the built-in plugins that are {@linkplain Plugin#isAutomatic automatic} load. By default they do. */
        Builder automaticPlugins(boolean automatic);

        /** Sets what is asked when the first call of a lazy function fails. By default that ends the process. */
        Builder onLazyFailure(LazyFailureHandler handler);

        /**
         * Sets the level, from 0 to 3, at which LLVM IR is optimized. The default is 2. A
         * {@linkplain InputOption#TIERED tiered} module gets it once it is hot.
         *
         * @throws IllegalArgumentException if there is no such level
         */
        Builder optimization(int level);

        /** Compiles LLVM IR for this processor, by LLVM's name or {@code "native"}. By default the IR's own choice holds. */
        Builder cpu(String name);

        /**
         * Optimizes each library's modules in a batch as one, keeping the names that are visible outside them. Those
         * modules then start at the place of the first, and close together. By default each is compiled by itself.
         */
        Builder optimizeTogether(boolean together);

        /**
         * Runs LLVM in this JVM, which saves a process and next to no time. By default it runs in an executor, since corrupt
         * bitcode can crash it; interrupting the thread that waits then cancels the compilation, unless that is for a lazy
         * function's first call or for {@code dlsym}. A {@linkplain InputOption#TIERED tiered} module is always optimized
         * in an executor.
         */
        Builder compileInProcess(boolean inProcess);

        /**
         * Keeps compiled IR in this folder, which processes may share, up to about this size. By default none is kept.
         *
         * @throws IllegalArgumentException unless the size is above 0
         */
        Builder cache(Path folder, long maxBytes);

        /** Uses this libLLVM. By default the newest that is installed is used, and only when there is IR to compile. */
        Builder llvm(Path library);

        /**
         * Adds an LLVM pass plugin after those added before, as clang's {@code -fpass-plugin} does. A plugin may change
         * a module's names, so each module is then compiled by itself, and when it is added.
         */
        Builder passPlugin(Path library);

        /**
         * Adds one of LLVM's own options, such as {@code -polly}, as clang's {@code -mllvm} does. Options hold for a
         * whole process: all sessions of a JVM that {@linkplain #compileInProcess compile in it} must have the same.
         */
        Builder llvmOption(String option);

        /**
         * Makes this the session of one program, for {@link Library#runMain}. The program gets these arguments, the first
         * being its name, and these {@code NAME=value} variables. Its destructors run when it exits.
         *
         * <p>On Linux it has a process of its own, a child of the JVM, and shares memory and functions with Java as an
         * {@linkplain #isolated isolated} session does. On Windows it runs in the JVM's process, and may take what an
         * embedded session leaves alone.
         *
         * @throws IllegalArgumentException if there is no argument
         */
        Builder ownProcess(List<byte[]> arguments, List<byte[]> environment);

        /**
         * Whether the session's code runs in an executor: a process of its own, whose crash is a {@link
         * NativeCrashException} and no harm to the JVM. It contains accidents, and is no security sandbox. Off by default,
         * and available on Linux.
         *
         * <p>Code is called through {@link Library#bind} and the library's handles, with memory from {@link
         * Session#newArena}. Other memory is refused as an argument. The JDK refuses to read or call the executor's addresses,
         * with {@link WrongThreadException}; {@link Session#copy} and {@link Session#getString} read them.
         */
        Builder isolated(boolean enabled);

        /**
         * Ends the executor when a call has taken this long, its upcalls included. An interrupt of the calling thread does
         * the same. There is no limit by default, and {@link #open} throws {@link IllegalStateException} for one without
         * {@linkplain #isolated isolation}.
         *
         * @throws IllegalArgumentException unless the time is positive
         */
        Builder callTimeout(Duration timeout);

        /**
         * Opens a session.
         *
         * @throws LinkException if this host is not supported, a module that Tenon needs is absent, or a plugin cannot
         *     be loaded
         */
        Session open();
    }
}
