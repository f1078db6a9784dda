package dev.tenon.core.kernel;

import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Reads, on another core, the members that a long search of an archive has marked and not yet come to. Reading changes
 * nothing, and the search never waits for it, so the result is the same with or without.
 */
final class ReadAhead extends Thread {
    private static final Read TAKEN = new Read(Origin.NONE, Synthetic.addresses(Map.of()));

    /** The search reads the very next members sooner than this thread could hand them over. */
    private static final int LEAD = 2;

    final ArchiveInput archive;
    private final InputReader reader;
    /** By entry of the index. Only a hint, so it is read and written with no ordering. */
    private final boolean[] wanted;

    private final Map<Long, Read> members = new ConcurrentHashMap<>(1024);
    /** The entries in the order in which they were wanted, for a search that takes them so; otherwise null. */
    private final @Nullable Queue<Integer> turns;

    private volatile int searchAt;
    private volatile boolean over;

    record Read(Origin origin, Definitions object) {}

    ReadAhead(ArchiveInput archive, InputReader reader, boolean inTurn) {
        super(null, null, "tenon-read-ahead", 0, false);
        setDaemon(true);
        this.archive = archive;
        this.reader = reader;
        turns = inTurn ? new ConcurrentLinkedQueue<>() : null;
        wanted = new boolean[archive.ids.length];
    }

    void want(int entry) {
        wanted[entry] = true;
        if (turns != null) {
            turns.add(entry);
        }
    }

    /** The entry's member, if it has been read by now. */
    @Nullable
    Read take(int entry) {
        searchAt = entry;
        return members.put(archive.members[entry], TAKEN);
    }

    void finish() {
        over = true;
    }

    @Override
    public void run() {
        try {
            while (!over) {
                int entry = turns == null ? nextToRead() : nextInTurn(turns);
                if (entry >= 0) {
                    Input member = archive.archive.member(archive.members[entry]);
                    members.putIfAbsent(archive.members[entry], new Read(member.origin(), reader.readObject(member)));
                }
            }
        } catch (RuntimeException | InternalError leftToTheSearch) {
            // It reads the member itself, and reports what is wrong.
        }
    }

    private int nextInTurn(Queue<Integer> entries) {
        Integer entry = entries.poll();
        return entry == null || members.containsKey(archive.members[entry]) ? -1 : entry;
    }

    /** An entry that the search will come to soon, but not at once; or -1. */
    @SuppressWarnings("ReferenceEquality")
    private int nextToRead() {
        int entry = searchAt;
        long lastMember = -1;
        for (int step = 0, passed = 0; step < wanted.length; step++) {
            entry = entry + 1 == wanted.length ? 0 : entry + 1;
            if (wanted[entry] && archive.members[entry] != lastMember) {
                lastMember = archive.members[entry];
                boolean soon = passed++ < LEAD;
                Read known = members.get(lastMember);
                if (known == null && !soon) {
                    return entry;
                } else if (known != null && (!soon || known == TAKEN)) {
                    wanted[entry] = false;
                    passed -= soon ? 1 : 0;
                }
            }
        }
        return -1;
    }
}
