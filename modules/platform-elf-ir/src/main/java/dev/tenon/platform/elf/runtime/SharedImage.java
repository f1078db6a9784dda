package dev.tenon.platform.elf.runtime;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.HeldLibrary;
import dev.tenon.host.DynamicLoader.LibraryCopy;
import dev.tenon.host.DynamicLoader.LoadedGroup;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.HostRuntime;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.platform.elf.read.SharedObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An ELF shared library of a link. */
public final class SharedImage implements LibraryImage {

    /** The files of libraries in this process that are bound to names of linked code, and so serve no one else. */
    private static final Set<Object> BOUND_TO_PROGRAMS = ConcurrentHashMap.newKeySet();

    final BatchUnit unit;
    final SharedObject.Binding binding;

    /** What other libraries ask for it by, which is its file's name if it has no soname. */
    final String soname;

    /** Null if it was added as a file. */
    final @Nullable LibraryCopy copy;

    /** If this is an unwinder, the one that serves in its place. See {@link Unwinders}. */
    volatile @Nullable SharedLibrary supplanter;

    private final HostRuntime runtime;
    private final SessionLibraries session;
    private final DynamicLoader loader;
    private final LibraryState library;
    private final long[] addresses;
    private final boolean[] threadLocal;
    private final Map<String, String> defaultVersions;
    private final String path;
    /** Where its names are looked up: while it is being loaded its group, and then the library itself. */
    private volatile @Nullable SharedLibrary scope;

    private volatile @Nullable HeldLibrary own;

    /** The same after it has been closed. */
    private volatile @Nullable HeldLibrary closed;

    private volatile boolean callsProgram;
    /** Its key among those that are bound. The path may lead to another file by the time that it leaves. */
    private volatile Object boundAs = this;

    private volatile long cleanup = UnloadCleanups.NONE;

    SharedImage(BatchUnit unit, Execution execution, LibraryState library, SessionLibraries session) {
        SharedObject object = (SharedObject) unit.definitions();
        this.unit = unit;
        this.binding = object.binding();
        this.session = session;
        runtime = execution.runtime();
        loader = execution.executor().loader();
        this.library = library;
        addresses = new long[unit.entries()];
        threadLocal = new boolean[unit.entries()];
        for (int entry = 0; entry < threadLocal.length; entry++) {
            threadLocal[entry] = (object.symbols().flags(entry) & SymbolList.THREAD_LOCAL) != 0;
        }
        defaultVersions = object.defaultVersions();
        Path onDisk = object.input().path();
        String name = unit.origin().member().isEmpty()
                ? unit.origin().file()
                : unit.origin().member();
        soname = object.soname().isEmpty() ? name.substring(name.lastIndexOf('/') + 1) : object.soname();
        copy = onDisk == null ? loader.newCopy(name) : null;
        path = copy != null ? copy.name() : nameOf(Objects.requireNonNull(onDisk));
    }

    /**
     * A process can have one loader, C library and unwinder, so the one that it has stands for any file with that soname. A
     * second C++ library does no harm, and may be the newer one that the code needs.
     */
    private String nameOf(Path file) {
        boolean single = binding == SharedObject.Binding.SYSTEM && !soname.startsWith("libstdc++");
        // The loader's own handle finds no names. The C library's finds them, since it needs the loader.
        String name = soname.startsWith("ld-linux") ? "libc.so.6" : soname;
        try (SharedLibrary loaded = single ? loader.openIfLoaded(name) : null) {
            return loaded != null ? loader.pathOf(loaded) : loader.nameOf(file);
        }
    }

    @Override
    public String path() {
        return path;
    }

    boolean isBoundToAnotherProgram() {
        return !BOUND_TO_PROGRAMS.isEmpty() && BOUND_TO_PROGRAMS.contains(identityOfFile());
    }

    private Object identityOfFile() {
        try {
            return copy != null
                    ? path
                    : Files.readAttributes(Path.of(path), BasicFileAttributes.class)
                            .fileKey();
        } catch (IOException _) {
            return path;
        }
    }

    boolean callsProgram() {
        return callsProgram;
    }

    void markCallsProgram() {
        callsProgram = true;
    }

    /** Its addresses are known from now on, though its constructors may not have run. */
    void bind(LoadedGroup group) {
        scope = group;
    }

    void leaveGroup() {
        scope = own;
    }

    void loaded() {
        own = loader.hold(path);
        library.loaded.add(this);
        session.add(this);
        if (callsProgram) {
            boundAs = identityOfFile();
            BOUND_TO_PROGRAMS.add(boundAs);
            cleanup = loader.keepMemoryIfLoaded(path);
        }
    }

    @Override
    public long addressOf(int entry) {
        SharedLibrary current = scope;
        if (threadLocal[entry]) {
            return BatchUnit.THREAD_LOCAL;
        } else if (current == null) {
            return PLACEHOLDER;
        }
        if (addresses[entry] == 0) {
            addresses[entry] = find(current, unit.nameOf(entry));
        }
        return addresses[entry];
    }

    @Override
    public long addressOf(String name) {
        SharedLibrary current = scope;
        return current == null ? PLACEHOLDER : find(current, name);
    }

    private long find(SharedLibrary where, String name) {
        SharedLibrary unwinder = supplanter;
        long supplanted = unwinder != null && name.startsWith(Unwinders.PREFIX) ? unwinder.find(name) : 0;
        if (supplanted != 0) {
            return supplanted;
        }
        long address = binding == SharedObject.Binding.SYSTEM
                ? runtime.systemAddress(where, name)
                : where.find(defaultVersions.getOrDefault(name, name));
        return address != 0 ? address : BatchUnit.UNDEFINED;
    }

    /** A library that was loaded before may have other users, and is left to the system's loader. */
    @Override
    public void runDestructors() {
        HeldLibrary itself = own;
        if (itself != null && binding == SharedObject.Binding.OPEN) {
            itself.runDestructors();
        }
    }

    @Override
    public void unload() {
        HeldLibrary itself = own;
        library.loaded.remove(this); // First, since it allocates.
        session.remove(this);
        scope = null;
        own = null;
        callsProgram &= itself != null;
        if (itself != null) {
            closed = itself;
            itself.close();
        } else if (copy != null && closed == null) {
            copy.close();
        }
    }

    /** A library may stay for its threads, for other users, or because it has asked to. What it calls must stay too. */
    @Override
    public synchronized boolean isAwaited() {
        if (callsProgram) {
            HeldLibrary itself = closed;
            if (itself == null || itself.isLoaded()) {
                return true;
            }
            callsProgram = false;
            UnloadCleanups.cancel(cleanup);
            BOUND_TO_PROGRAMS.remove(boundAs);
        }
        return false;
    }
}
