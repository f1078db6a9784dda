package dev.tenon.core.line;

import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SecondCore;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Has another core read the members that a long search of an archive will come to, and look their names up. It follows
 * references by itself, the latest first, which keeps it out of the way of every order of search. It changes nothing, and
 * the search never waits for it, so the result is the same with or without.
 */
final class ReadAhead implements Runnable {
    // A search that has taken this many members, or has this many names marked, is likely to be a long one.
    private static final int WORTH_A_THREAD = 8;
    private static final int MANY_WANTED = 24;
    /** How long the other core waits for more to do, before it has to be asked again. */
    private static final long PATIENCE_NANOS = 100_000;

    private final ArchiveInput archive;
    private final Namespace library;
    private final AtomicBoolean running = new AtomicBoolean();

    /** The entries of units that the search has read itself, and how many of those there are. */
    private Entries[] toFollow = {};

    private volatile int told;

    // By member. They need no ordering: a Read's fields are final, and at worst a member is read by both threads.
    private @Nullable Read[] reads = {};
    private boolean[] claimed = {};

    private Names.@Nullable View names;

    private int taken;
    private volatile boolean stopped;
    private volatile boolean reading;

    // The other core's own.
    /** By a name's number: the member that has it, plus one. */
    private int[] offerers = {};

    private boolean[] seen = {};
    private int[] stack = {};
    private int depth;
    private int followed;

    /** A member as its library takes it. */
    static final class Read {
        final Origin origin;
        final Definitions object;
        private final int[] ids;

        private Read(Origin origin, Definitions object, int[] ids) {
            this.origin = origin;
            this.object = object;
            this.ids = ids;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Entries(int[] ids, int[] flags) {}

    private ReadAhead(ArchiveInput archive) {
        this.archive = archive;
        library = archive.input.library;
    }

    /** The member, if it has been read by now. */
    @Nullable
    Read take(int member) {
        if (taken < WORTH_A_THREAD && (++taken == WORTH_A_THREAD || archive.wanted.cardinality() >= MANY_WANTED)) {
            taken = WORTH_A_THREAD;
            if (!archive.isKnown && SecondCore.isThere()) {
                prepare();
            }
        }
        if (names == null || claimed[member]) {
            return null;
        }
        claimed[member] = true;
        return reads[member];
    }

    /** Plugins' transforms must see each member that is extracted, and no other. */
    private void prepare() {
        try (Hooks hooks = library.format.hooks()) {
            if (hooks.objectTransforms().isEmpty() && hooks.irTransforms().isEmpty()) {
                reads = new Read[archive.extracted.length];
                claimed = new boolean[reads.length];
                toFollow = new Entries[reads.length + 1];
                for (int member = 0; member < reads.length; member++) {
                    claimed[member] = archive.extracted[member] != null;
                }
                int[] wanted = new int[archive.wanted.cardinality()];
                for (int i = 0, entry = -1; i < wanted.length; i++) {
                    entry = archive.wanted.nextSetBit(entry + 1);
                    wanted[i] = archive.ids[entry];
                }
                tell(new Entries(wanted, new int[wanted.length]));
                names = library.table.names.view();
            }
        }
    }

    /** The numbers of a member's names, as far as they are known; or null. */
    int @Nullable [] idsOf(Read read) {
        return Objects.requireNonNull(names).isCurrent() ? read.ids : null;
    }

    /** Tells of a member that the search has read and declared. */
    void follow(LinkUnit member) {
        if (names != null && told < toFollow.length) {
            tell(new Entries(member.ids(), member.flags()));
            if (!running.get() && running.compareAndSet(false, true)) {
                SecondCore.offer(this);
            }
        }
    }

    private void tell(Entries entries) {
        int count = told;
        toFollow[count] = entries;
        told = count + 1;
    }

    /** The search's for as long as it holds the link lock: the next holder may close the archive. */
    static ReadAhead of(ArchiveInput archive) {
        ReadAhead ahead = archive.readAhead;
        if (ahead == null) {
            ahead = new ReadAhead(archive);
            ahead.library.lock.beforeUnlock(ahead.new Stop());
            archive.readAhead = ahead;
        }
        return ahead;
    }

    private final class Stop implements Runnable {
        @Override
        public void run() {
            archive.readAhead = null;
            stop();
        }
    }

    /** Returns once the archive's bytes, which may be the caller's to free, are no longer being read. */
    @SuppressWarnings("ThreadPriorityCheck")
    private void stop() {
        stopped = true;
        while (reading) {
            Thread.yield();
        }
    }

    @Override
    public void run() {
        try {
            if (seen.length == 0) {
                indexOffers();
            }
            for (long busyAt = System.nanoTime(); !stopped; Thread.onSpinWait()) {
                if (readNext()) {
                    busyAt = System.nanoTime();
                } else if (System.nanoTime() - busyAt > PATIENCE_NANOS) {
                    running.set(false);
                    return;
                }
            }
        } catch (RuntimeException | VirtualMachineError leftToTheSearch) {
            // It reads the rest itself, and reports what is wrong.
        }
    }

    private void indexOffers() {
        offerers = new int[Objects.requireNonNull(names).limit];
        for (int entry = archive.ids.length - 1; entry >= 0; entry--) {
            if (archive.ids[entry] < offerers.length) {
                offerers[archive.ids[entry]] = archive.members[entry] + 1;
            }
        }
        seen = new boolean[archive.extracted.length];
        stack = new int[seen.length];
    }

    /** Says whether there was anything to do. */
    private boolean readNext() {
        if (depth == 0) {
            Entries entries = followed < told ? toFollow[followed++] : null;
            for (int entry = 0; entries != null && entry < entries.ids().length; entry++) {
                expect(entries.ids()[entry], entries.flags()[entry]);
            }
            return entries != null;
        }
        int member = stack[--depth];
        reading = true;
        try {
            if (!stopped && !claimed[member]) {
                reads[member] = read(archive.member(member));
            }
        } finally {
            reading = false;
        }
        return true;
    }

    private Read read(Input bytes) {
        Definitions object =
                library.format.adaptUntransformed(library.session.reader.readObject(bytes), bytes.origin());
        SymbolList symbols = object.symbols();
        int[] ids = Objects.requireNonNull(names).find(symbols.names());
        for (int entry = 0; entry < ids.length; entry++) {
            expect(ids[entry], symbols.flags(entry));
        }
        return new Read(bytes.origin(), object, ids);
    }

    private void expect(int id, int flags) {
        boolean asks = (flags & SymbolList.BINDING) == SymbolList.REFERENCE && id >= 0 && id < offerers.length;
        int member = asks ? offerers[id] - 1 : -1;
        if (member >= 0 && !seen[member]) {
            seen[member] = true;
            stack[depth++] = member;
        }
    }
}
