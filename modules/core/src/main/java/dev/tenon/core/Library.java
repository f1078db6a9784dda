package dev.tenon.core;

import dev.tenon.core.session.SessionLibrary;
import dev.tenon.core.spi.UnitSource;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A namespace of inputs that behave as one native link line, in the order in which they were added. Nothing is linked
 * until a name is looked up.
 *
 * <p>A reference searches the library itself, then what it {@linkplain #linkAgainst links against}, then the C runtime.
 * Names are those of C on every format, and the first input fixes the library's format.
 *
 * <p>Any thread may call any method, unless the library is {@linkplain LibraryOption#tiedTo tied to} a confined arena:
 * a name's first lookup on another thread, or by {@link #findAsync}, then gets {@link WrongThreadException}, as does any
 * use of its segment there. Threads that ask for one name share one link. A virtual thread keeps its carrier while it
 * links, produces or starts code, as in a class initializer, and gives it up while it only waits for another thread's work.
 *
 * <p>A method that adds throws {@link LinkException} if the input cannot be read, defines a name a second time, or would
 * change what linked code is bound to. One that links throws it for undefined names and for code that cannot work in
 * this process. Both leave the library as it was, except that an initializer which throws leaves its units linked and
 * {@link SymbolState#FAILED} until they are closed. Once the library is closed, adding and looking up throw
 * {@link IllegalStateException}.
 */
public sealed interface Library extends SymbolLookup, AutoCloseable permits SessionLibrary {
    /** The name that the library was created with. */
    String name();

    /**
     * Adds an object, an archive, a shared library, a linker script or LLVM IR. An archive must not change while in use.
     * Where the format's native linker takes a file once, adding it again while it is open gives an empty unit.
     */
    Unit add(Path file, InputOption... options);

    /** Adds an input from a URL, such as a resource in a jar. No temporary file is written. */
    Unit add(URL resource, InputOption... options);

    /**
     * Adds this host's build of a file in a jar, from a folder that has the name of the {@linkplain Session#classifier
     * classifier}. On Linux x86-64, {@code "/native/libz.a"} stands for {@code /native/linux-x86_64/libz.a}. As with {@link
     * Class#getResource}, a path that does not begin with a slash starts in the owner's package. The owner's module need
     * not be open.
     *
     * @throws LinkException if there is no such resource. The message has its whole path.
     */
    Unit addResource(Class<?> owner, String path, InputOption... options);

    /** Adds an input from a copy of these bytes. The name appears in messages. */
    Unit add(String name, byte[] bytes, InputOption... options);

    /** Adds an input from memory that must stay unchanged and accessible, to any thread that links, until it closes. */
    Unit add(String name, MemorySegment bytes, InputOption... options);

    /** Adds a nameless input from a copy of these bytes. */
    default Unit add(byte[] bytes, InputOption... options) {
        return add("<bytes>", bytes, options);
    }

    /** Adds a nameless input from borrowed memory. */
    default Unit add(MemorySegment bytes, InputOption... options) {
        return add("<memory>", bytes, options);
    }

    /** Adds one object or module of LLVM IR that can be replaced while it runs. It is never {@link InputOption#LAZY lazy}. */
    ReplaceableUnit addReplaceable(Path file, InputOption... options);

    /** Does {@link #addReplaceable(Path, InputOption...)} with a copy of these bytes. */
    ReplaceableUnit addReplaceable(String name, byte[] bytes, InputOption... options);

    /** Adds a unit that declares its names now and produces them when one is first needed. */
    Unit add(UnitSource source);

    /**
     * Adds what {@code -l} would: {@code "z"} is libz.so or libz.a, and {@code ":libz.a"} is that very file, from the
     * library's {@linkplain LibraryOption#searchPath search path} or the system's folders.
     */
    Unit addLibrary(String name, InputOption... options);

    /**
     * Gives a name to an address. If that came from {@link #find} or {@link #upcall}, of any library in any session, its
     * owner cannot close from the time the name is linked until the returned unit closes. Any other address is the caller's
     * to keep valid while the unit is open. Linking the name fails if the segment's scope has ended by then.
     *
     * @throws IllegalArgumentException if the segment is on the Java heap
     */
    Unit define(String name, MemorySegment address);

    /** Defines a name as the address of another plus an offset, as {@code --defsym} does. It overrides any object. */
    Unit alias(String name, String target, long offset);

    /**
     * Refers to a name at this point of the link line, as {@code -u} does: a later archive's member is linked in. On
     * Mach-O something must define the name.
     */
    Unit require(String name);

    /**
     * Lets references that this library cannot satisfy search another library or any other lookup, after those that
     * were given earlier. The search does not go on to what the other library links against, and passes over a library
     * that has closed.
     *
     * <p>A library of any session cannot close under the code that is linked against it, also if it is reached through a
     * lookup that wraps it. Addresses that do not come from Tenon are the caller's to keep valid. A lookup may be called on a
     * virtual thread that keeps its carrier, and so should not wait for other virtual threads.
     */
    void linkAgainst(SymbolLookup other);

    /**
     * Returns the address of one of this library's exported names, once all that it needs is linked and its
     * initializers have run. The result is empty only if the library has no such name. A variable's segment has the
     * variable's size. The segment is alive until its unit closes, or the old version that has the variable is
     * {@linkplain ReplaceableUnit#discardOldVersions discarded}. Once other code is linked against the address, in any
     * session, the unit cannot close before that code. The names of a unit that is closing are not found.
     *
     * <p>A name that has been found before costs one read of a hash table, with no lock and no allocation.
     *
     * @throws LinkException if the name cannot be linked, or is thread-local and so has no single address
     */
    @Override
    Optional<MemorySegment> find(String name);

    /**
     * Like {@link #find(String)}, but waits only until the name has reached this state. Short of {@link
     * SymbolState#INITIALIZED} no initializer is run, and the code is not yet fit to be called.
     *
     * @throws IllegalArgumentException unless the state is one from {@code RESOLVED} to {@code INITIALIZED}
     */
    Optional<MemorySegment> find(String name, SymbolState state);

    /**
     * Links these names as one batch. The result has them in the order given, less those that the library lacks.
     *
     * @throws IllegalArgumentException unless the state is one from {@code RESOLVED} to {@code INITIALIZED}
     */
    Map<String, MemorySegment> findAll(Collection<String> names, SymbolState state);

    /** Does {@link #find(String)} on a platform thread of its own. The future fails with what that throws. */
    CompletableFuture<Optional<MemorySegment>> findAsync(String name);

    /**
     * Implements an interface, each abstract method by this library's function of the same name. The functions are linked
     * and started as one batch. Default methods stay as they are.
     *
     * <p>Parameters are primitives, {@link MemorySegment} for a pointer, and {@link String}, which the function gets as
     * UTF-8 that lasts for the call. None may be null, and a string has no NUL. Results are primitives, {@code
     * MemorySegment} of size 0, or {@code void}. A variadic function and a structure by value need {@link #downcall}.
     *
     * <p>Any thread may call the methods. They throw {@link NativeException} if a C++ exception or a Rust panic leaves the
     * function, and {@link IllegalStateException} once its unit has closed. It cannot close during a call, and a close
     * that is refused leaves the object as it was.
     *
     * @throws IllegalArgumentException if the type is no interface, or a method has a type that cannot be passed
     * @throws LinkException with every name that is missing, is a variable's, or is from IR and has another signature
     *     there; or if the functions cannot be linked
     */
    <T> T bind(Class<T> type);

    /**
     * Does {@link #bind(Class)} for an interface with one abstract method, which calls the function of this name.
     *
     * @throws IllegalArgumentException also if the interface has more abstract methods, or none
     */
    <T> T bind(Class<T> type, String function);

    /**
     * Returns a downcall handle for a function of this library, found by name or returned by its code, in the calling
     * convention of the library's format. The JDK's own linker knows only the host's, and so cannot call COFF code on
     * Linux.
     *
     * <p>A {@linkplain Linker.Option#critical critical} call must not enter Java, as the first call of a {@linkplain
     * InputOption#LAZY lazy} function does. With that option, this method therefore links and starts the lazy code that has
     * been looked up or referred to, in this library and in those that link with it, and nothing there is lazy afterwards.
     * The JDK's linker cannot do that, so critical handles for lazy code must come from here.
     *
     * @throws LinkException if the handle is critical, and lazy code cannot be linked or started
     */
    MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options);

    /**
     * Like {@link Session#upcall}, but in the calling convention of the library's format, which its first input fixes.
     * Before that it is the host's, and an input of another convention is then refused. The result is for {@link
     * #define}, or to be passed to the library's code, and is freed when the library closes, which also lets go of the
     * target. The library cannot close while another library's code is linked against the pointer.
     *
     * @throws IllegalArgumentException if the method's type is not the descriptor's
     */
    MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor, Consumer<? super Throwable> handler);

    /**
     * Like {@link #downcall}, but the handle throws {@link NativeException} if a C++ exception or a Rust panic
     * leaves the function. Through a plain downcall handle that would end the JVM.
     *
     * @throws IllegalArgumentException if an option is {@link Linker.Option#critical critical}
     */
    MethodHandle guardedDowncall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options);

    /**
     * Links the library's exported names, or a chosen part of them, and shows them to the caller's class loader as
     * {@link System#load} does: {@code JNI_OnLoad} runs, native methods bind, and {@link SymbolLookup#loaderLookup}
     * finds the names. Thread-local names are left out. Exporting to the same loader again adds what is new.
     *
     * <p>The library then belongs to the class loader. Closing it or its session leaves it loaded, with all that it
     * links against, and the units that it has now refuse to close. It closes by itself, after {@code JNI_OnUnload},
     * once the loader has been collected.
     *
     * @param caller the result of {@link MethodHandles#lookup}, in a module that has native access
     * @throws LinkException if a name cannot be linked, {@code JNI_OnLoad} fails, the library's name is taken, its JNI
     *     functions serve another class loader, or its code has another system's calling convention
     * @throws IllegalArgumentException if the lookup is not an original one
     * @throws IllegalCallerException if the caller is denied native access
     */
    void exportTo(MethodHandles.Lookup caller, ExportOption... options);

    /** Links and starts every object added so far, after the initializers of the libraries that it links against. */
    void initialize();

    /**
     * Links every object added so far as a trial: no code runs, no shared library is loaded, and nothing stays.
     * Returns what the link would contain, in link order.
     */
    List<LinkedUnit> check();

    /**
     * Starts the library as the session's program and calls its {@code main}. The JVM ends with the program, and with its
     * status or signal, so this method returns only by throwing, before any of the program has run. Shutdown hooks and
     * {@code finally} blocks do not run.
     *
     * @throws IllegalStateException unless the session {@linkplain Session.Builder#ownProcess owns the process}
     */
    void runMain();

    /** The state of one of this library's exported names, or empty if there is no such name. Links nothing. */
    Optional<SymbolState> state(String name);

    /** Every exported name, also those of archive members that have not been read. Links nothing. */
    List<Symbol> symbols();

    /** The linked function or variable that holds this address, if it has a global name, hidden or not. */
    Optional<Symbol> symbolAt(long address);

    /** The memory that the library's linked units occupy. */
    MemoryUse memory();

    /** Keeps the library and all its units from closing until the lease is closed. */
    Lease lease();

    /**
     * Runs the destructors and frees the code. A later call through one of its symbols throws {@link
     * IllegalStateException}. Closing again does nothing, but waits for a close that another thread has under way. A
     * library that is {@linkplain #exportTo exported} stays as it is until its class loaders have gone. Units of other
     * libraries that need it, and that it needs in turn, close with it.
     *
     * <p>A close is either refused or runs to its end; one that runs out of memory is finished by the next. If it is
     * refused, no destructor has run and every name can still be found. Only a refusal for a call under way has a cost:
     * segments of other units in the library may have died, and must be looked up again.
     *
     * @throws IllegalStateException if its code is being called or started, is leased, or a library of any session needs it
     * @throws LinkException if a platform or a listener threw. The library has closed all the same.
     */
    @Override
    void close();

    /**
     * Closes the library once none of its code is in use. Returns false if it is still in use after the timeout. An
     * exported library stays, as with {@link #close}, and the result is true.
     *
     * @throws IllegalStateException if another library needs it
     * @throws InterruptedException if the thread is interrupted while it waits
     */
    boolean closeWhenIdle(Duration timeout) throws InterruptedException;
}
