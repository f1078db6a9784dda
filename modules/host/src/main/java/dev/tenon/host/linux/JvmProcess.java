package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.common.Errno;
import dev.tenon.host.common.FloatState;
import dev.tenon.stubs.Words;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** The JVM's own process. */
final class JvmProcess extends LinuxProcess {
    static final LinuxProcess INSTANCE = new JvmProcess();

    private volatile long fegetenv;
    private volatile long fesetenv;

    private JvmProcess() {}

    @Override
    boolean isJvm() {
        return true;
    }

    /** A debugger opens its files too, and to it "self" is the debugger. */
    @Override
    String folder() {
        try {
            return "/proc/" + Files.readSymbolicLink(Path.of("/proc/self"));
        } catch (IOException e) {
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "Tenon needs /proc: " + e.getMessage(), e);
        }
    }

    @Override
    long invoke(long function, long a, long b, long c, long d, long e, long f) {
        return Words.call(function, a, b, c, d, e, f);
    }

    @Override
    int errorOf(CFunction function, long... arguments) {
        return Errno.after(addressOf(function), arguments);
    }

    @Override
    long lookUp(CFunction function) {
        return Linker.nativeLinker()
                .defaultLookup()
                .findOrThrow(function.symbol)
                .address();
    }

    @Override
    long callback(MethodHandle target, Arena arena) {
        return Linker.nativeLinker()
                .upcallStub(target, FunctionDescriptor.ofVoid(), arena)
                .address();
    }

    @Override
    long getLong(long address) {
        return NativeMemory.getLong(address);
    }

    @Override
    void putLong(long address, long value) {
        NativeMemory.putLong(address, value);
    }

    @Override
    byte[] read(long address, int size) {
        byte[] bytes = new byte[size];
        NativeMemory.buffer(address, size).get(bytes);
        return bytes;
    }

    @Override
    byte[] readUntilZero(long address, int elementSize) {
        ByteBuffer elements = NativeMemory.buffer(address, Integer.MAX_VALUE / 2);
        int size = 0;
        while ((elementSize == 1 ? elements.get(size) : elements.getLong(size)) != 0) {
            size += elementSize;
        }
        return read(address, size);
    }

    @Override
    void write(long address, byte[] bytes) {
        NativeMemory.buffer(address, bytes.length).put(bytes);
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
    Arena confinedArena() {
        return Arena.ofConfined();
    }

    @Override
    Arena lastingArena() {
        return Arena.global();
    }

    @Override
    long viewOf(int descriptor, long size, boolean whole) {
        int flags = Syscalls.MAP_SHARED | (whole ? Syscalls.MAP_POPULATE : 0);
        return new Syscalls(this).map(0, size, Syscalls.PROT_READ | Syscalls.PROT_WRITE, flags, descriptor, 0);
    }

    @Override
    void closeView(long view, long size) {
        call(CFunction.MUNMAP, view, size);
    }

    @Override
    Window mapZeros(long address, long size, boolean processWrites) {
        long mapped = new Syscalls(this).mapZeros(address, size);
        return new Window(mapped, mapped, size);
    }

    @Override
    Window windowOnPage(long address) {
        return new Window(address, address, Syscalls.PAGE);
    }

    @Override
    void closeWindow(Window window) {}

    @Override
    FloatState floatState() {
        if (fesetenv == 0) {
            fegetenv = DlHandle.globalScope(this).find("fegetenv"); // The JVM itself needs libm.
            fesetenv = DlHandle.globalScope(this).find("fesetenv");
        }
        return new FloatState(fegetenv, fesetenv);
    }
}
