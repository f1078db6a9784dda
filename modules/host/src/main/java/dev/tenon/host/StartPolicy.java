package dev.tenon.host;

import dev.tenon.core.link.SessionContext;

/**
 * Whether a session's code is a guest in the JVM's process or is the process's program, and all that follows from that.
 */
public enum StartPolicy {
    /**
     * The JVM goes on after the code has closed, so the code must leave nothing behind and must not end the process.
     */
    EMBEDDED,
    /** The code runs as if the process had been started for it, and ends with the process. */
    PROGRAM;

    public static StartPolicy of(SessionContext session) {
        return session.program() == null ? EMBEDDED : PROGRAM;
    }

    /** Whether units may be unloaded, so that their exit handlers are kept by unit and not given to the C library. */
    public boolean unloadsUnits() {
        return this == EMBEDDED;
    }

    /** Whether equal constants get one address. That ties units to each other's memory, so none can be unloaded. */
    public boolean mergesConstants() {
        return !unloadsUnits();
    }

    /** Whether a constructor that throws or fails is an error of the link. Natively it ends the process. */
    public boolean survivesFailedStart() {
        return this == EMBEDDED;
    }

    /** Whether the code has the place of the executable: the C runtime is started for it, and sees its names. */
    public boolean actsAsExecutable() {
        return this == PROGRAM;
    }
}
