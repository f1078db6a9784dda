package dev.tenon.host.linux;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.FloatState;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One reference to a library that {@code dlopen} returned. */
record DlHandle(LinuxProcess process, long handle, long cleanup) implements SharedLibrary {
    static final int RTLD_LAZY = 1;
    static final int RTLD_NOW = 2;
    static final int RTLD_NOLOAD = 4;
    static final int RTLD_DEEPBIND = 8;
    static final int RTLD_GLOBAL = 0x100;

    /** Not the loader's: the constructors must leave the floating-point modes as they were. */
    static final int AS_GUEST = 1 << 30;

    /** The loader's own words for why it would not open a library. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        Refusal(String reason) {
            super(reason, null, false, false);
        }

        LinkException toFailure(String what) {
            String message = what + ": " + getMessage();
            if (isOfMapping()) {
                return Origin.NONE.error(
                        Problem.Kind.HOST_FAILURE,
                        message,
                        new Syscalls(JvmProcess.INSTANCE).deniesExecutableMemory()
                                ? Syscalls.EXECUTION_DENIED
                                : "hint: no address space is left, or the file's folder is mounted noexec");
            }
            return isForLackOfStaticTls()
                    ? Origin.NONE.error(
                            Problem.Kind.HOST_FAILURE,
                            message,
                            "hint: start the JVM with GLIBC_TUNABLES=glibc.rtld.optional_static_tls=BYTES for more static TLS")
                    : Origin.NONE.error(Problem.Kind.HOST_FAILURE, message);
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

    static DlHandle open(LinuxProcess process, String name, int flags) throws Refusal {
        return open(process, name, flags, UnloadCleanups.Stage.LIBRARIES);
    }

    /** The stage is when to close it, should Tenon go first. */
    static DlHandle open(LinuxProcess process, String name, int flags, UnloadCleanups.Stage stage) throws Refusal {
        process.call(CFunction.DLERROR); // Its first call makes the JVM look symbols up, which would wipe the message.
        int mode = (flags & ~AS_GUEST) | ((flags & RTLD_LAZY) == 0 ? RTLD_NOW : 0);
        try (Arena arena = process.confinedArena();
                FloatState _ = (flags & AS_GUEST) == 0 ? null : process.floatState()) {
            long handle = process.call(CFunction.DLOPEN, NativeMemory.string(arena, name), mode);
            if (handle == 0) {
                throw new Refusal(process.getString(process.call(CFunction.DLERROR)));
            }
            long cleanup = UnloadCleanups.NONE;
            try {
                cleanup = LibcCleanups.in(process).unload(stage, handle);
                return new DlHandle(process, handle, cleanup);
            } catch (VirtualMachineError shortage) {
                UnloadCleanups.cancel(cleanup);
                process.call(CFunction.DLCLOSE, handle);
                throw shortage;
            }
        }
    }

    /** Opens a library to stay even if Tenon goes; null if there is no such library. */
    static @Nullable DlHandle openForGood(LinuxProcess process, String name) {
        try {
            DlHandle library = open(process, name, 0);
            UnloadCleanups.cancel(library.cleanup());
            return library;
        } catch (Refusal refusal) {
            if (refusal.isForShortage()) {
                throw refusal.toFailure("cannot load " + name);
            }
            return null;
        }
    }

    /** It must not be closed. */
    static DlHandle globalScope(LinuxProcess process) {
        return new DlHandle(process, 0, UnloadCleanups.NONE);
    }

    static DlHandle cLibrary(LinuxProcess process) {
        DlHandle known = process.attached(DlHandle.class);
        return known != null
                ? known
                : process.attach(DlHandle.class, Objects.requireNonNull(openForGood(process, "libc.so.6")));
    }

    static @Nullable DlHandle tryOpen(LinuxProcess process, String name, int flags) {
        try {
            return open(process, name, flags);
        } catch (Refusal _) {
            return null;
        }
    }

    static boolean isLoaded(LinuxProcess process, String name) {
        DlHandle loaded = tryOpen(process, name, RTLD_NOLOAD);
        if (loaded != null) {
            loaded.close();
        }
        return loaded != null;
    }

    @Override
    public long find(String name) {
        int mark = name.indexOf('@');
        long address;
        try (Arena arena = process.confinedArena()) {
            long text = NativeMemory.string(arena, mark < 0 ? name : name.replace('@', '\0'));
            address = mark < 0
                    ? process.call(CFunction.DLSYM, handle, text)
                    : process.call(CFunction.DLVSYM, handle, text, versionIn(text, name));
        }
        if (address == 0) {
            process.call(CFunction.DLERROR); // Linked code on this thread must not find an error that is not its own.
        }
        return address;
    }

    private static long versionIn(long text, String name) {
        return text + name.substring(0, name.lastIndexOf('@') + 1).getBytes(StandardCharsets.UTF_8).length;
    }

    /** For a library whose destructors may change the floating-point modes. */
    void closeAsGuest() {
        try (FloatState _ = process.floatState()) {
            close();
        }
    }

    @Override
    public void close() {
        UnloadCleanups.cancel(cleanup);
        process.release(CFunction.DLCLOSE, handle);
    }
}
