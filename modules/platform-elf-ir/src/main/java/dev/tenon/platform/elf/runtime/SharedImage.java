package dev.tenon.platform.elf.runtime;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.LoadedGroup;
import dev.tenon.host.DynamicLoader.MemoryFile;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.layout.LibraryImage;
import dev.tenon.jitlink.layout.LibraryState;
import dev.tenon.platform.elf.read.SharedObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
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

    private final DynamicLoader loader;
    private final LibraryState library;
    private final long[] addresses;
    private final boolean[] threadLocal;
    private final @Nullable MemoryFile file;
    private final String path;
    /** Where its names are looked up: while it is being loaded its group, and then the library itself. */
    private volatile @Nullable SharedLibrary scope;

    private volatile @Nullable SharedLibrary own;
    private volatile long handle;
    private volatile boolean callsProgram;
    /** Its key among those that are bound. The path may lead to another file by the time that it leaves. */
    private volatile Object boundAs = this;

    private volatile long cleanup = UnloadCleanups.NONE;

    SharedImage(BatchUnit unit, DynamicLoader loader, LibraryState library) {
        SharedObject object = (SharedObject) unit.definitions();
        this.unit = unit;
        this.binding = object.binding();
        this.loader = loader;
        this.library = library;
        addresses = new long[unit.entries()];
        threadLocal = new boolean[unit.entries()];
        for (int entry = 0; entry < threadLocal.length; entry++) {
            threadLocal[entry] = (object.symbols().flags(entry) & SymbolList.THREAD_LOCAL) != 0;
        }
        Path onDisk = object.input().path();
        file = onDisk == null ? loader.memoryFile(object.input().bytes()) : null;
        path = file != null ? file.path() : loader.nameOf(Objects.requireNonNull(onDisk));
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
            return file != null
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

    void loaded() {
        own = loader.openIfLoaded(path);
        scope = own;
        library.loaded.add(this);
        if (callsProgram) {
            handle = own == null ? 0 : own.handle();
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
        long address = binding == SharedObject.Binding.SYSTEM ? loader.systemAddress(where, name) : where.find(name);
        return address != 0 ? address : BatchUnit.UNDEFINED;
    }

    /** A library that was loaded before may have other users, and is left to the system's loader. */
    @Override
    public void runDestructors() {
        SharedLibrary itself = own;
        if (itself != null && binding == SharedObject.Binding.OPEN) {
            loader.runDestructors(itself);
        }
    }

    @Override
    public void unload() {
        SharedLibrary itself = own;
        library.loaded.remove(this); // First, since it allocates.
        scope = null;
        own = null;
        if (itself != null) {
            itself.close();
        }
        callsProgram &= itself != null;
        if (file != null && !callsProgram) {
            file.close();
        }
    }

    /** The loader keeps some libraries for good, such as those with unique symbols. What they call must stay too. */
    @Override
    public synchronized boolean isAwaited() {
        if (callsProgram) {
            try (SharedLibrary resident = loader.openIfLoaded(path)) {
                // By now the path may lead to a rebuilt file.
                if (resident != null && resident.handle() == handle) {
                    return true;
                }
            }
            callsProgram = false;
            UnloadCleanups.cancel(cleanup);
            BOUND_TO_PROGRAMS.remove(boundAs);
            if (file != null) {
                file.close();
            }
        }
        return false;
    }
}
