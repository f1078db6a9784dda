package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A server of the tests' own, with its socket in a folder that nothing else uses. */
final class RunningServer implements AutoCloseable {
    /** What makes a command find it. */
    final Map<String, String> environment;

    private final Workshop shop;

    RunningServer(Path folder, String options) {
        shop = new Workshop(folder);
        environment = Map.of("XDG_RUNTIME_DIR", folder.toString(), "TENON", Toolbox.TENON);
        assertThat(command("start " + options).output()).startsWith("the server is running");
    }

    Outcome command(String words) {
        return shop.run(environment, List.of("sh", "-c", "exec \"$TENON\" server " + words));
    }

    long processId() {
        return figureBefore(", \\d+ links");
    }

    long links() {
        return figureBefore(" links");
    }

    private long figureBefore(String pattern) {
        return Long.parseLong(command("status").output().strip().replaceAll(".* (\\d+)" + pattern + ".*", "$1"));
    }

    @Override
    public void close() {
        command("stop").output();
    }
}
