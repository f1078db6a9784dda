package dev.tenon.plugins.gdb;

import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.LinkGraph;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import dev.tenon.host.HostContext;
import dev.tenon.host.NativeHost;
import java.io.IOException;

/** Shows each ELF object to gdb from when it starts until it is freed. */
public final class GdbPlugin implements Plugin {
    /** For the service loader. */
    public GdbPlugin() {}

    @Override
    public String id() {
        return "gdb";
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
        context.addCleanup(host.openCodeTo(NativeHost.Tool.DEBUGGER));
        JitInterface gdb = new JitInterface(host);
        context.addCleanup(gdb);
        context.addPass("gdb", LinkPass.Stage.AFTER_FIX_UP, graph -> show(graph, gdb));
    }

    /** Not at once: later passes may still write to the code, which must be complete before it gets a breakpoint. */
    private static void show(LinkGraph graph, JitInterface gdb) {
        if (graph.isTrial() || !graph.format().equals("ELF")) {
            return;
        }
        for (GraphObject object : graph.objects()) {
            JitInterface.Entry entry = gdb.newEntry(DebugObject.of(object));
            object.atStart(entry::register);
            object.atRelease(entry::unregister);
        }
    }
}
