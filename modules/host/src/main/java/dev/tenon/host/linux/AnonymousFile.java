package dev.tenon.host.linux;

import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader.LibraryCopy;
import dev.tenon.host.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * A file in memory for the loader to open. Its descriptor is needed only until then: the number will come again, but
 * the path is spelled as no other has been.
 */
final class AnonymousFile implements LibraryCopy {
    private static final int MAX_LABEL = 60;

    private final LinuxProcess process;
    private final int descriptor;
    private final String path;
    private final String name;
    private final long cleanup;
    private boolean closed;

    /** The name is one that the library will be given, or empty if it is to keep its path. */
    AnonymousFile(LinuxProcess process, String name) {
        this.process = process;
        String folder = process.folder() + "/fd/" + LibraryNames.newSteps();
        String label = name.isEmpty() ? "tenon" : name.substring(name.lastIndexOf('/') + 1);
        descriptor = new Syscalls(process).memoryFile(label.substring(0, Math.min(label.length(), MAX_LABEL)), 0);
        try {
            // The name will be written over the path.
            int room = name.getBytes(StandardCharsets.UTF_8).length - folder.length();
            path = folder + "/".repeat(Math.max(0, room)) + descriptor;
            this.name = name.isEmpty() ? path : name;
            cleanup = LibcCleanups.in(process).close(descriptor);
        } catch (RuntimeException | Error e) {
            process.release(CFunction.CLOSE, descriptor);
            throw e;
        }
    }

    static AnonymousFile of(LinuxProcess process, MemorySegment contents, String name) {
        AnonymousFile file = new AnonymousFile(process, name);
        try {
            file.write(List.of(new Piece(0, contents)));
            return file;
        } catch (RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    int descriptor() {
        return descriptor;
    }

    /** Whether the library keeps the path as its name, and so needs the descriptor for as long as it is loaded. */
    boolean staysOpen() {
        return name.equals(path);
    }

    @Override
    public String path() {
        return path;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void write(List<Piece> pieces) {
        long size = 0;
        long written = 0;
        for (Piece piece : pieces) {
            size = Math.max(size, piece.offset() + piece.bytes().byteSize());
            written += piece.bytes().byteSize();
        }
        new Syscalls(process).resize(descriptor, size);
        long address = process.viewOf(descriptor, size, size <= written + Syscalls.PAGE);
        try {
            for (Piece piece : pieces) {
                NativeMemory.segment(address + piece.offset(), piece.bytes().byteSize())
                        .copyFrom(piece.bytes());
            }
        } finally {
            process.closeView(address, size);
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            UnloadCleanups.cancel(cleanup);
            process.release(CFunction.CLOSE, descriptor);
            closed = true;
        }
    }
}
