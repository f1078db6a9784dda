package dev.tenon.host.common;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.host.NativeHost;
import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.StandaloneCode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Optional;

/** What the host needs to run native code of its own, which no session links: the bytes, and the JVM that they call. */
public final class Standalone {
    private static volatile long javaVm;

    private Standalone() {}

    public static byte[] code(String classifier, String name) {
        Optional<byte[]> code = StandaloneCode.read(classifier, name);
        if (code.isEmpty()) {
            throw Origin.NONE.error(
                    Problem.Kind.UNSUPPORTED,
                    "this build of tenon-stubs has no " + name + ".bin for " + classifier,
                    "hint: build Tenon where that host's cross compiler is installed, as docs/hosts.md says");
        }
        return code.get();
    }

    static boolean isWindows(NativeHost host) {
        return host.classifier().startsWith("windows-");
    }

    /** JNI's {@code JavaVM *}. */
    static long javaVm(NativeHost host) {
        if (javaVm == 0) {
            javaVm = findJavaVm(host);
        }
        return javaVm;
    }

    /** The system's loader answers the name with the library that is running, wherever that came from. */
    private static long findJavaVm(NativeHost host) {
        String name = isWindows(host) ? "jvm.dll" : "libjvm.so";
        try (Arena arena = Arena.ofConfined();
                SharedLibrary jvm = host.openLibrary(name)) {
            MemorySegment found = arena.allocate(ValueLayout.JAVA_LONG);
            long function = jvm == null ? 0 : jvm.find("JNI_GetCreatedJavaVMs");
            if (function != 0) {
                long count = arena.allocate(ValueLayout.JAVA_INT).address();
                host.call(function, found.address(), 1, count, 0);
            }
            long vm = NativeMemory.getLong(found.address());
            if (vm == 0) {
                throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "cannot find the running JVM in " + name);
            }
            return vm;
        }
    }
}
