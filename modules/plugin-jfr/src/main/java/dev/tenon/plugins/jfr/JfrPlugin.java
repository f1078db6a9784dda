package dev.tenon.plugins.jfr;

import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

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
            record(Path.of(context.argument()).toAbsolutePath(), context); // A program may change its folder.
        }
    }

    private static void record(Path file, PluginContext context) throws IOException {
        Recording recording = new Recording();
        context.addCleanup(recording);
        recording.setName("Tenon");
        if (context.ownsProcess()) {
            ProgramRecording program = new ProgramRecording(recording, file);
            recording.start();
            context.addListener(program);
            context.addCleanup(program);
        } else {
            recording.setDestination(file);
            recording.setDumpOnExit(true);
            recording.start();
            context.addCleanup(() -> {
                if (recording.getState() == RecordingState.RUNNING) { // The JVM's shutdown may have stopped it.
                    recording.stop();
                }
            });
        }
    }
}
