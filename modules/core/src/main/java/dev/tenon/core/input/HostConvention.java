package dev.tenon.core.input;

import dev.tenon.core.Library;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The convention of the JDK's own linker, which a library has unless its platform names another. */
public final class HostConvention implements CallingConvention {
    private final Host host;

    public HostConvention(Host host) {
        this.host = host;
    }

    @Override
    public String name() {
        return "host's";
    }

    @Override
    public MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options) {
        return host.downcall(function, descriptor, options);
    }

    @Override
    public MemorySegment upcall(Library library, MethodHandle target, FunctionDescriptor descriptor, Arena arena) {
        return host.upcall(target, descriptor, arena);
    }

    @Override
    public boolean isOtherCode(long address) {
        return false;
    }
}
