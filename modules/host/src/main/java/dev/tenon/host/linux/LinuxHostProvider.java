package dev.tenon.host.linux;

import dev.tenon.core.link.Host;
import dev.tenon.host.common.ProcessHost;
import org.jspecify.annotations.Nullable;

/** Opens the host for Linux on x86-64 and on AArch64. */
public final class LinuxHostProvider implements Host.Provider {
    /** For the service loader. */
    public LinuxHostProvider() {}

    private static boolean fits() {
        String machine = System.getProperty("os.arch");
        return "Linux".equals(System.getProperty("os.name")) && ("amd64".equals(machine) || "aarch64".equals(machine));
    }

    @Override
    public void prepare() {
        if (fits()) {
            WarmUp.takeOnce();
        }
    }

    @Override
    public @Nullable Host open() {
        if (!fits()) {
            return null;
        }
        ProcessHost.checkNativeAccess();
        CLibraryCheck.checkEarly();
        return new LinuxHost(JvmProcess.INSTANCE);
    }
}
