package dev.tenon.host.executor;

/** An executor as the system sees it. */
interface SystemProcess {
    /** In place of a status. */
    int UNKNOWN = -1;

    int id();

    boolean hasEnded();

    /** Gives it this long to end by itself. Returns the status of {@code waitpid}, or {@link #UNKNOWN}. */
    int end(long graceNanos);

    void signalThread(int thread, int signal);
}
