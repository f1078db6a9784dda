package dev.tenon.host;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The system's loader of shared libraries, which also owns thread-local storage. */
public interface DynamicLoader {
    /** The functions of which a process has one set, whoever supplies it. */
    List<String> ALLOCATOR = List.of(
            "malloc", "free", "calloc", "realloc", "aligned_alloc", "memalign", "posix_memalign", "malloc_usable_size");

    /** A monitor for all sessions. While it is held, Tenon loads and unloads no library, so a plan stays true. */
    Object lock();

    /** Opens a library by its path or its name, to stay even if Tenon goes; null if it cannot be. */
    @Nullable
    SharedLibrary open(String name);

    /**
     * What to ask for to get the file that is at this path now. A library's {@code $ORIGIN} comes from it, so links
     * stay.
     */
    String nameOf(Path file);

    /** Whether the loader can map the file of this name. Otherwise only a copy can be loaded. */
    boolean canLoadInPlace(String name);

    /** Opens a library only if the process has it loaded already. */
    @Nullable
    SharedLibrary openIfLoaded(String name);

    /** Takes hold of a library that is loaded; null if there is none of this name. */
    @Nullable
    HeldLibrary hold(String name);

    /** Where a library was loaded from. */
    String pathOf(SharedLibrary library);

    /** Whether some session has loaded it as its {@linkplain Arrival.Trait#OWN own}. */
    boolean isPrivate(SharedLibrary library);

    /** Whether the library of this name was loaded from a copy, which the loader does not know to be its file's. */
    boolean isCopy(String name);

    /** The functions with which code starts threads, or has them call it as they end. */
    Set<String> threadFunctions();

    /**
     * Registers an unload cleanup, and returns its number: if this library, which calls linked code, cannot be
     * unloaded, that code stays too.
     */
    long keepMemoryIfLoaded(String path);

    /** The process's own definition of a name, which is a preloaded library's if one has it; or 0. */
    long globalAddress(String name);

    /**
     * A name's address in a part of the C library, or 0. A preloaded library, such as an allocator, replaces it for
     * all.
     */
    default long systemAddress(SharedLibrary part, String name) {
        long own = part.find(name);
        long preloaded = own == 0 ? 0 : globalAddress(name);
        return preloaded != 0 ? preloaded : own;
    }

    /** Gives bytes a path that the loader can open, with no file on any disk. */
    MemoryFile memoryFile(MemorySegment bytes);

    /** An empty file for a library of its own, whose name ends as this one does. */
    LibraryCopy newCopy(String name);

    /** An empty file for a library that is to be loaded in place of a file, under what {@link #nameOf} has said. */
    LibraryCopy newCopyOfFile(String name);

    /** Loads libraries together, so that each sees the exports first, and then the others in order. */
    LoadedGroup load(Request request);

    /** See {@link Target#threadLocalBlock}. */
    @Nullable
    TlsBlock threadLocalBlock(ByteBuffer initial, long size, long alignment, boolean fixed, List<Export> names);

    /**
     * What to load.
     *
     * @param threadLocals variables of the libraries that must be located
     * @param global whether libraries that anyone loads later see the exports too
     * @param arrivals the libraries that are not loaded yet, listed or needed, as far as they are known
     * @param guest whether the JVM goes on afterwards, and must be left as it was
     * @param beforeConstructors called when the libraries' addresses are known, and none of their code has been started
     */
    record Request(
            List<String> libraries,
            List<Export> exports,
            List<TlsQuery> threadLocals,
            List<Path> runPath,
            boolean global,
            List<Arrival> arrivals,
            boolean guest,
            @Nullable Consumer<LoadedGroup> beforeConstructors) {

        /** For libraries that are all loaded already. */
        public static Request ofLoaded(
                List<String> libraries, List<Export> exports, List<TlsQuery> threadLocals, boolean global) {
            return new Request(libraries, exports, threadLocals, List.of(), global, List.of(), false, null);
        }
    }

    record Export(String name, long address, long size, boolean function) {}

    /** A thread-local variable, and whether to try for a fixed offset. */
    record TlsQuery(String name, boolean fixed) {}

    /**
     * Where a thread-local lies.
     *
     * @param module the loader's number for the block
     * @param offset from the start of the block
     * @param fromThreadPointer its offset from the thread pointer, or {@link #NOT_FIXED}
     */
    record TlsAddress(long module, long offset, long fromThreadPointer) {
        public static final long NOT_FIXED = Long.MIN_VALUE;

        public boolean isFixed() {
            return fromThreadPointer != NOT_FIXED;
        }

        public TlsAddress plus(long bytes) {
            return new TlsAddress(module, offset + bytes, isFixed() ? fromThreadPointer + bytes : NOT_FIXED);
        }

        // The generated equals leaves this class in a cache of the JDK's, which keeps Tenon's class loader.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof TlsAddress that
                    && module == that.module
                    && offset == that.offset
                    && fromThreadPointer == that.fromThreadPointer;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(31 * module + offset);
        }
    }

    interface SharedLibrary extends AutoCloseable {
        /** The address of a name, which may end in {@code @version}, here or in what this library needs; or 0. */
        long find(String name);

        /** What the system's own functions know the library by. */
        long handle();

        @Override
        void close();
    }

    interface LoadedGroup extends SharedLibrary {
        /** The answer to a query, by its index in the request. */
        TlsAddress threadLocal(int query);
    }

    interface MemoryFile extends AutoCloseable {
        String path();

        @Override
        void close();
    }

    /** A library's bytes on their way to the loader. Close it if they do not get there. */
    interface LibraryCopy extends MemoryFile {
        /** What the library is known by once it is loaded. The path is only good for loading it. */
        String name();

        /** Later pieces overwrite earlier ones. */
        void write(List<Piece> pieces);

        record Piece(long offset, MemorySegment bytes) {}
    }

    /** Closing it unloads the library if that was its last user, as soon as no thread can call into it any more. */
    interface HeldLibrary extends SharedLibrary {
        /**
         * Runs its destructors without unloading it, for a JVM that is about to exit: other threads may still be in its
         * code, and by the time the system's loader got to the destructors they could no longer call Java.
         */
        void runDestructors();

        /** May be asked after closing. */
        boolean isLoaded();
    }

    interface TlsBlock extends AutoCloseable {
        TlsAddress start();

        /** What to list among a request's libraries, for the others to see the block's names. */
        String path();

        /** Tries to give the block a fixed offset, which is possible until a thread has used it. */
        void tryToFix();

        @Override
        void close();
    }
}
