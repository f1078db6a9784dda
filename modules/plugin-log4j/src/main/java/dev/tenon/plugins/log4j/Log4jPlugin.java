package dev.tenon.plugins.log4j;

import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;

/** Logs each step. Its argument, if it has one, is a level at which to log to standard error, with no provider. */
public final class Log4jPlugin implements Plugin {
    /** For the service loader. */
    public Log4jPlugin() {}

    @Override
    public String id() {
        return "log4j";
    }

    @Override
    public boolean isAutomatic() {
        return false;
    }

    @Override
    public void install(PluginContext context) {
        context.addListener(LinkLog.at(context.argument()));
    }
}
