package dev.tenon.platform.coff.runtime;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.layout.LibraryImage;
import org.jspecify.annotations.Nullable;

/** A DLL that is an input of a link. In a trial it is not loaded. */
final class DllImage implements LibraryImage {
    private final BatchUnit unit;
    private final String path;
    private volatile @Nullable SharedLibrary loaded;

    DllImage(BatchUnit unit, String path, @Nullable SharedLibrary loaded) {
        this.unit = unit;
        this.path = path;
        this.loaded = loaded;
    }

    @Override
    public String path() {
        return path;
    }

    @Override
    public long addressOf(int entry) {
        SharedLibrary dll = loaded;
        long address = dll == null ? PLACEHOLDER : dll.find(unit.nameOf(entry));
        return address == 0 ? BatchUnit.UNDEFINED : address;
    }

    /** Windows runs them as the process ends. */
    @Override
    public void runDestructors() {}

    /** Waits for {@link #release}, until which a thread's destructor may call it. */
    @Override
    public void unload() {}

    @Override
    public void release() {
        SharedLibrary dll = loaded;
        loaded = null;
        if (dll != null) {
            dll.close();
        }
    }
}
