package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Host;
import dev.tenon.core.link.Origin;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Opens the host for Linux on x86-64. */
public final class LinuxHostProvider implements Host.Provider {
    /** For the service loader. */
    public LinuxHostProvider() {}

    @Override
    public @Nullable Host open() {
        if (!"Linux".equals(System.getProperty("os.name")) || !"amd64".equals(System.getProperty("os.arch"))) {
            return null;
        }
        try {
            // Asked here, since a refusal inside a class initializer would leave that class unusable for good.
            var _ = MemorySegment.NULL.reinterpret(0);
        } catch (IllegalCallerException e) {
            throw Origin.NONE.error(
                    Problem.Kind.HOST_FAILURE,
                    "native access is not enabled",
                    "hint: run with --enable-native-access=dev.tenon.host,dev.tenon.stubs, or ALL-UNNAMED on the class path");
        }
        return new LinuxHost();
    }
}
