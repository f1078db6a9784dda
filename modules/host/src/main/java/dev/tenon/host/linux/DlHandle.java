package dev.tenon.host.linux;

import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.libc.LibC;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** One reference to a library that {@code dlopen} returned. */
record DlHandle(long handle, long cleanup) implements SharedLibrary {
    static final int RTLD_NOW = 2;
    static final int RTLD_NOLOAD = 4;
    static final int RTLD_DEEPBIND = 8;
    static final int RTLD_GLOBAL = 0x100;

    /** The process's global scope. It must not be closed. */
    static final DlHandle DEFAULT = new DlHandle(0, UnloadCleanups.NONE);

    private static final int RTLD_DI_LINKMAP = 2;

    /** The loader's own words for why it would not open a library. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        Refusal(String reason) {
            super(reason, null, false, false);
        }

        /** The loader does not say why it could not map a file. */
        boolean isOfMapping() {
            return String.valueOf(getMessage()).contains("failed to map segment")
                    || String.valueOf(getMessage()).contains("cannot map zero-fill");
        }

        /** Whether the library may well be there, and open at another time. */
        boolean isForShortage() {
            String reason = String.valueOf(getMessage());
            return isOfMapping() || reason.contains("Too many open files") || reason.contains("Cannot allocate memory");
        }

        boolean isForLackOfStaticTls() {
            return String.valueOf(getMessage()).contains("static TLS");
        }
    }

    static DlHandle open(String name, int flags) throws Refusal {
        return open(name, flags, UnloadCleanups.Stage.LIBRARIES);
    }

    /** The stage is when to close it, should Tenon go first. */
    static DlHandle open(String name, int flags, UnloadCleanups.Stage stage) throws Refusal {
        LibC.dlerror(); // Its first call makes the JVM look symbols up, which would wipe the message.
        try (Arena arena = Arena.ofConfined()) {
            long handle = LibC.dlopen(arena.allocateFrom(name).address(), RTLD_NOW | flags);
            if (handle == 0) {
                throw new Refusal(NativeMemory.getString(LibC.dlerror()));
            }
            long cleanup = UnloadCleanups.NONE;
            try {
                cleanup = LibcCleanups.unload(stage, handle);
                return new DlHandle(handle, cleanup);
            } catch (VirtualMachineError shortage) {
                UnloadCleanups.cancel(cleanup);
                LibC.dlclose(handle);
                throw shortage;
            }
        }
    }

    static @Nullable DlHandle tryOpen(String name, int flags) {
        try {
            return open(name, flags);
        } catch (Refusal _) {
            return null;
        }
    }

    static boolean isLoaded(String name) {
        DlHandle loaded = tryOpen(name, RTLD_NOLOAD);
        if (loaded != null) {
            loaded.close();
        }
        return loaded != null;
    }

    @Override
    public long find(String name) {
        int mark = name.indexOf('@');
        long address;
        try (Arena arena = Arena.ofConfined()) {
            long text = arena.allocateFrom(mark < 0 ? name : name.replace('@', '\0'))
                    .address();
            address = mark < 0 ? LibC.dlsym(handle, text) : LibC.dlvsym(handle, text, versionIn(text, name));
        }
        if (address == 0) {
            LibC.dlerror(); // Linked code on this thread must not find an error that is not its own.
        }
        return address;
    }

    private static long versionIn(long text, String name) {
        return text + name.substring(0, name.lastIndexOf('@') + 1).getBytes(StandardCharsets.UTF_8).length;
    }

    /** What the loader added to every address in the file. */
    long bias() {
        try (Arena arena = Arena.ofConfined()) {
            long linkMap = arena.allocate(Long.BYTES, Long.BYTES).address();
            LibC.dlinfo(handle, RTLD_DI_LINKMAP, linkMap);
            return NativeMemory.getLong(NativeMemory.getLong(linkMap)); // l_addr
        }
    }

    @Override
    public void close() {
        UnloadCleanups.cancel(cleanup);
        LibC.dlclose(handle);
    }
}
