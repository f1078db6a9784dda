package dev.tenon.plugins.perf;

import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import dev.tenon.host.HostContext;
import dev.tenon.host.NativeHost;
import java.io.IOException;

/** Adds each linked function to the process's perf map. */
public final class PerfPlugin implements Plugin {
    /** For the service loader. */
    public PerfPlugin() {}

    @Override
    public String id() {
        return "perf";
    }

    @Override
    public boolean isAutomatic() {
        return false;
    }

    @Override
    public void install(PluginContext context) throws IOException {
        if (!context.argument().isEmpty()) {
            throw new IllegalArgumentException("it takes no argument");
        }
        NativeHost host = ((HostContext) context).host();
        context.addCleanup(host.openCodeTo(NativeHost.Tool.PROFILER));
        PerfMap map = PerfMap.of(host.processId());
        context.addPass("perf", LinkPass.Stage.AFTER_FIX_UP, graph -> {
            if (!graph.isTrial()) {
                map.append(LinkedFunction.allIn(graph), host::demangle);
            }
        });
    }
}
