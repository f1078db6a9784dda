package dev.tenon.plugins.gdb;

import dev.tenon.host.DynamicLoader.MemoryFile;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.NativeHost;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** One session's copy of jit_interface.c. Its file stays open, since gdb may attach later and read it. */
final class JitInterface implements AutoCloseable {
    private static final int ENTRY_SIZE = 32;

    private final NativeHost host;
    private final MemoryFile file;
    private final SharedLibrary library;
    private final long register;
    private final long unregister;

    JitInterface(NativeHost host) throws IOException {
        this.host = host;
        try (InputStream bytes = JitInterface.class.getResourceAsStream(host.classifier() + ".so")) {
            if (bytes == null) {
                throw new IOException("this build of tenon-plugin-gdb has no library for " + host.classifier()
                        + "; hint: build Tenon where that host's cross compiler is installed, as docs/hosts.md says");
            }
            file = host.loader().memoryFile(MemorySegment.ofArray(bytes.readAllBytes()));
        }
        SharedLibrary opened = host.loader().open(file.path());
        if (opened == null) {
            file.close();
            throw new IOException("the system would not load the library through which gdb is told of code");
        }
        library = opened;
        register = library.find("tenon_gdb_register");
        unregister = library.find("tenon_gdb_unregister");
    }

    Entry newEntry(byte[] object) {
        return new Entry(object);
    }

    @Override
    public void close() {
        library.close();
        file.close();
    }

    /** A {@code struct entry}, followed by its object. */
    final class Entry {
        private final MemorySegment memory;
        private boolean registered;

        private Entry(byte[] object) {
            memory = host.autoArena().allocate((long) ENTRY_SIZE + object.length, Long.BYTES);
            memory.asSlice(ENTRY_SIZE).copyFrom(MemorySegment.ofArray(object));
        }

        void register() {
            synchronized (JitInterface.this) {
                long address = memory.address();
                host.call(register, address, address + ENTRY_SIZE, memory.byteSize() - ENTRY_SIZE, 0);
                registered = true;
            }
        }

        /** An object may be freed without having started. */
        void unregister() {
            synchronized (JitInterface.this) {
                try {
                    if (registered) {
                        host.call(unregister, memory.address(), 0, 0, 0);
                    }
                } finally {
                    Reference.reachabilityFence(memory);
                }
            }
        }
    }
}
