package dev.tenon.core.link;

import java.nio.file.Path;
import java.util.List;

/** The process that the user has started, which waits to become a program's executor. */
public interface Launcher {
    long processId();

    /** Where the executor is to be written. */
    Path file();

    /** The static TLS that the program needs. */
    long threadLocalBytes();

    /** Whether the JVM is to stay for its plugins' sake. */
    boolean keepsJvm();

    /** Has the process run the file, with these {@code NAME=value} variables after its own. */
    void start(List<String> variables);
}
