package dev.tenon.host.windows;

import dev.tenon.core.link.Host;
import dev.tenon.host.common.ProcessHost;
import org.jspecify.annotations.Nullable;

/** Opens the host for Windows on x86-64. */
public final class WindowsHostProvider implements Host.Provider {
    /** For the service loader. */
    public WindowsHostProvider() {}

    @Override
    public @Nullable Host open() {
        if (!System.getProperty("os.name", "").startsWith("Windows")
                || !"amd64".equals(System.getProperty("os.arch"))) {
            return null;
        }
        ProcessHost.checkNativeAccess();
        return WindowsHost.open();
    }
}
