package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader.MemoryFile;
import dev.tenon.stubs.libc.LibC;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A file in memory, with a path that no loaded library has. */
record AnonymousFile(int descriptor, String path, long cleanup) implements MemoryFile {
    static AnonymousFile of(MemorySegment contents) {
        // A debugger opens the path too, and to it "self" is the debugger.
        String folder;
        try {
            folder = "/proc/" + Files.readSymbolicLink(Path.of("/proc/self")) + "/fd/";
        } catch (IOException e) {
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "Tenon needs /proc: " + e.getMessage(), e);
        }
        int descriptor = Syscalls.memoryFile("tenon", contents);
        try {
            // The loader knows a library by its path, and one that it kept may have had this descriptor's number.
            StringBuilder path = new StringBuilder(folder).append(descriptor);
            while (DlHandle.isLoaded(path.toString())) {
                path.insert(folder.length(), '/');
            }
            return new AnonymousFile(descriptor, path.toString(), LibcCleanups.close(descriptor));
        } catch (RuntimeException | Error e) {
            LibC.close(descriptor);
            throw e;
        }
    }

    /** For the JDK, which would take extra slashes out of a path. */
    static AnonymousFile withPlainPath(MemorySegment contents) {
        List<AnonymousFile> unfit = new ArrayList<>(0);
        try {
            AnonymousFile file = of(contents);
            for (; file.path.contains("//"); file = of(contents)) {
                unfit.add(file);
            }
            return file;
        } finally {
            for (AnonymousFile file : unfit) {
                file.close();
            }
        }
    }

    @Override
    public void close() {
        UnloadCleanups.cancel(cleanup);
        LibC.close(descriptor);
    }
}
