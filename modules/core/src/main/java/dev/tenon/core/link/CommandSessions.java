package dev.tenon.core.link;

import dev.tenon.core.Session;

/** What every {@link Session.Builder} can also do, for the {@code tenon} command. */
public interface CommandSessions {
    /** For a session that runs nothing, and whose {@link Library#runMain} writes this file and returns. */
    static Session.Builder writing(Executable executable) {
        return ((CommandSessions) Session.builder()).write(executable);
    }

    /** In place of {@link Session.Builder#ownProcess}, for a program that is to have a process which is there already. */
    static Session.Builder handingOver(Launcher launcher) {
        return ((CommandSessions) Session.builder()).handOver(launcher);
    }

    Session.Builder write(Executable executable);

    Session.Builder handOver(Launcher launcher);

    /** The limit is for the sum of the files' sizes. */
    Archives newArchives(long limit);

    /** Has the session keep archives where others find them too. */
    Session.Builder keepIn(Archives archives);

    /** What sessions have read of archives, for later ones. */
    interface Archives {
        long bytes();
    }
}
