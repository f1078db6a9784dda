package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.common.ProcessHost;
import dev.tenon.host.executor.PipedChild;
import dev.tenon.stubs.Helpers;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Runs the compiler that comes with Tenon, which belongs to no session's host. It never needs a file on disk. */
public final class OwnCode {
    private OwnCode() {}

    /** The bytes for {@link #start} and {@link #load}. */
    public static byte[] compiler() {
        String host = "linux-".concat(LinuxMachine.OWN.name);
        Optional<byte[]> bytes = Helpers.compiler(host);
        if (bytes.isEmpty()) {
            throw Origin.NONE.error(
                    Problem.Kind.UNSUPPORTED, "this build of tenon-stubs has no compiler.so for " + host);
        }
        return bytes.get();
    }

    /** Starts a program, and does not wait for it to be ready. */
    public static PipedChild start(byte[] program, List<String> arguments) {
        String loader = CLibraryCheck.loader();
        checkProcess();
        return new PipedChild(loader, program, arguments);
    }

    /** Loads a library into the JVM for good, and returns the addresses of its names. All copies of Tenon share it. */
    public static ToLongFunction<String> load(byte[] library, String label) {
        checkProcess();
        LinuxProcess process = JvmProcess.INSTANCE;
        String name = LibraryNames.shared(label + "-" + Integer.toHexString(Arrays.hashCode(library)));
        try {
            if (!DlHandle.isLoaded(process, name)) {
                try (AnonymousFile file = AnonymousFile.of(process, MemorySegment.ofArray(library), name);
                        DlHandle loaded = DlHandle.open(process, file.path(), 0)) {
                    LinkMap.rename(process, loaded.handle(), name);
                    return Objects.requireNonNull(DlHandle.openForGood(process, name))::find;
                }
            }
            return Objects.requireNonNull(DlHandle.openForGood(process, name))::find;
        } catch (DlHandle.Refusal refusal) {
            throw refusal.toFailure("cannot load Tenon's " + label);
        }
    }

    private static void checkProcess() {
        ProcessHost.checkNativeAccess();
        CLibraryCheck.check();
    }
}
