package dev.tenon.core.link;

import dev.tenon.core.Session;

/** What every {@link Session.Builder} can also do, for code that serves another session. */
public interface PrivateSessions {
    /**
     * Opens a session with no plugins and no shutdown hook, since hooks run all at once and any of them may still need
     * its code. If it is open when the JVM ends, the C library runs its destructors, which cannot then make an upcall.
     */
    Session openPrivate();

    /** The same, and if the host that it serves is a program's, in that program's process. */
    Opened openBeside(Host served);

    /** A session, and the process that its code is in. */
    record Opened(Session session, Host host) {}
}
