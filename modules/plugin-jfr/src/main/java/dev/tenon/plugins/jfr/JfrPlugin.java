package dev.tenon.plugins.jfr;

import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.FlightRecorder;

/** Commits an event for each step and each unit. With a file as its argument it also makes a recording of them. */
public final class JfrPlugin implements Plugin {
    /** For the service loader. */
    public JfrPlugin() {}

    @Override
    public String id() {
        return "jfr";
    }

    /** A JVM that has never recorded does not pay for loading the recorder. */
    @Override
    public boolean isAutomatic() {
        return FlightRecorder.isInitialized();
    }

    @Override
    public void install(PluginContext context) throws IOException {
        context.addListener(new Committer());
        if (!context.argument().isEmpty()) {
            FileRecording recording = new FileRecording(Path.of(context.argument()));
            context.addCleanup(recording);
            context.addListener(recording);
        }
    }
}
