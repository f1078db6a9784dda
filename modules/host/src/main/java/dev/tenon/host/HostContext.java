package dev.tenon.host;

import dev.tenon.core.spi.PluginContext;

/** Every plugin's context, as Tenon's own plugins for debuggers and profilers see it. */
public interface HostContext extends PluginContext {
    NativeHost host();
}
