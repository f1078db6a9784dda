package dev.tenon.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

/** How a process ended. One that a signal ended has the status that a shell would show. */
public record Outcome(int status, String out, String err) {
    /** The standard output of a process that must have succeeded. */
    public String output() {
        assertThat(status).as("status; standard error was:%n%s", err).isZero();
        return out;
    }
}
