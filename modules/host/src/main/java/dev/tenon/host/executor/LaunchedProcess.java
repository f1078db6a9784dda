package dev.tenon.host.executor;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** The user's own process, once it has become an executor. It is no child of the JVM's, and is never killed. */
record LaunchedProcess(int id) implements SystemProcess {
    /** In {@code /proc/PID/stat}, counted from the state. */
    private static final int THREADS_FIELD = 17;

    /** A process whose first thread has ended looks like one that waits to be reaped, but for its other threads. */
    @Override
    public boolean hasEnded() {
        try (InputStream file =
                new FileInputStream("/proc/".concat(Integer.toString(id)).concat("/stat"))) {
            String status = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
            int state = status.lastIndexOf(')') + 2;
            return status.startsWith("Z", state)
                    && status.substring(state).split(" ", -1)[THREADS_FIELD].equals("1");
        } catch (IOException _) {
            return (int) Posix.call("kill", id, 0) != 0;
        }
    }

    @Override
    public int end(long graceNanos) {
        return UNKNOWN;
    }

    @Override
    public void signalThread(int thread, int signal) {}
}
