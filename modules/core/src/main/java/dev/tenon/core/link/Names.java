package dev.tenon.core.link;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Gives each distinct name, or other string of bytes, a small number. Names are kept as zero-padded 8-byte words, and are hashed and compared a
 * word at a time. A name is counted each time it is interned, and its number and bytes go back with its last user, unless
 * the table is {@linkplain KeptNames kept}.
 */
public final class Names {
    public static final int ABSENT = -1;

    // Differs between runs, so that no input can be made to collide. Nothing that is seen depends on it.
    private static final long SEED = System.nanoTime() * 0x9e3779b97f4a7c15L;
    private static final long MIXER = 0xd6e8feb86659fd93L;

    private static final int START = 0;
    private static final int LENGTH = 1;
    private static final int HASH = 2;
    private static final int ROW = 3;

    private long[] words = new long[32];
    private int wordsUsed;
    private int wordsWasted;
    private int[] rows = new int[8 * ROW];
    /** Apart from the rows, which another core may be reading. */
    private int[] users = new int[8];

    /** A bit for how each name begins. In a small table it answers most searches for a name that is not there. */
    private long beginnings;

    private int releases;
    private int limit;
    private int live;
    private int firstFree = ABSENT;
    /** Open addressing: a name's number plus one, or 0. */
    private int[] slots = new int[16];

    /** Whether a name that has no user keeps its number. */
    private final boolean isKept;

    public Names() {
        this(false);
    }

    Names(boolean isKept) {
        this.isKept = isKept;
    }

    /** For a kept table: leaves every name without users, and returns how many had none already. */
    int dropUsers() {
        int unused = 0;
        for (int id = 0; id < limit; id++) {
            unused += users[id] == 0 ? 1 : 0;
        }
        Arrays.fill(users, 0);
        return unused;
    }

    /** Every number is below this. */
    public int limit() {
        return limit;
    }

    public int users(int id) {
        return users[id];
    }

    private boolean isLive(int id) {
        return isKept || users[id] > 0;
    }

    private int usedIn(int slot) {
        int id = slots[slot] - 1;
        return id == ABSENT || users[id] == 0 ? ABSENT : id;
    }

    /** Makes room for this many more names of this many bytes in all. */
    public void reserve(int names, long bytes) {
        if (live + names > users.length) {
            growTo(Math.max(live + names + names / 8, users.length * 2));
        }
        if (2 * (live + names) > slots.length) {
            rehash(Integer.highestOneBit(live + names) * 4);
        }
        reserveWords(Math.toIntExact(bytes / Long.BYTES + names + names / 8));
    }

    public int intern(String name) {
        ByteBuffer bytes = encode(name);
        return intern(bytes, 0, bytes.limit());
    }

    public int intern(ByteBuffer bytes, int offset, int length) {
        int count = wordCount(length);
        reserveWords(count);
        int hash = load(bytes, offset, length, words, wordsUsed);
        int slot = probe(words, wordsUsed, length, hash);
        int id = slots[slot] - 1;
        if (id != ABSENT) {
            users[id]++;
            return id;
        }
        if (2 * (live + 1) > slots.length) {
            rehash(slots.length * 2);
            slot = probe(words, wordsUsed, length, hash);
        }
        id = newId();
        rows[id * ROW + START] = wordsUsed;
        rows[id * ROW + LENGTH] = length;
        rows[id * ROW + HASH] = hash;
        users[id] = 1;
        beginnings |= length < 2 ? 0 : beginning((int) words[wordsUsed], (int) words[wordsUsed] >>> Byte.SIZE);
        wordsUsed += count;
        slots[slot] = id + 1;
        live++;
        return id;
    }

    /** Whether a name of a kept table has this number. Unlike a search, asking in order stays in the cache. */
    boolean has(int id, ByteBuffer bytes, int offset, int length) {
        if (id >= limit || rows[id * ROW + LENGTH] != length) {
            return false;
        }
        reserveWords(wordCount(length));
        return load(bytes, offset, length, words, wordsUsed) == rows[id * ROW + HASH]
                && same(words, rows[id * ROW + START], words, wordsUsed, length);
    }

    /** Counts one more use of a name whose number is known. */
    public void use(int id) {
        users[id]++;
    }

    /** Finds a name without changing anything. */
    public int find(String name) {
        int length = name.length();
        if (length >= 2
                && (name.charAt(0) | name.charAt(1)) < 0x80
                && (beginnings & beginning(name.charAt(0), name.charAt(1))) == 0) {
            return ABSENT;
        }
        long[] key = new long[wordCount(length)];
        long hash = SEED + length;
        int letters = 0;
        for (int word = 0; word < key.length; word++) {
            long packed = 0;
            for (int i = Math.min(length, (word + 1) * Long.BYTES) - 1; i >= word * Long.BYTES; i--) {
                letters |= name.charAt(i);
                packed = packed << Byte.SIZE | name.charAt(i);
            }
            key[word] = packed;
            hash = mix(hash, packed);
        }
        return letters < 0x80 ? usedIn(probe(key, 0, length, finish(hash))) : find(encode(name));
    }

    private int find(ByteBuffer bytes) {
        long[] key = new long[wordCount(bytes.limit())];
        return usedIn(probe(key, 0, bytes.limit(), load(bytes, 0, bytes.limit(), key, 0)));
    }

    /** Finds a name of another table in this one. */
    public int find(Names other, int otherId) {
        int row = otherId * ROW;
        return usedIn(probe(other.words, other.rows[row + START], other.rows[row + LENGTH], other.rows[row + HASH]));
    }

    /** Drops one use of a name, and says whether that was the last. */
    public boolean release(int id) {
        if (--users[id] > 0) {
            return false;
        } else if (isKept) {
            return true;
        }
        releases++;
        vacate(id);
        wordsWasted += wordCount(rows[id * ROW + LENGTH]);
        rows[id * ROW + START] = firstFree;
        firstFree = id;
        live--;
        if (wordsWasted > wordsUsed / 2 + limit) {
            try {
                compact();
            } catch (OutOfMemoryError _) {
                // Names are released to undo what ran out of memory. The waste can wait for the next release.
            }
        }
        return true;
    }

    public String get(int id) {
        byte[] bytes = new byte[rows[id * ROW + LENGTH]];
        int start = rows[id * ROW + START];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (words[start + (i >>> 3)] >>> (i << 3));
        }
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static ByteBuffer encode(String name) {
        return ByteBuffer.wrap(name.getBytes(StandardCharsets.UTF_8)).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static long beginning(int first, int second) {
        return 1L << (5 * first + second);
    }

    private static int wordCount(int length) {
        return (length + 7) >>> 3;
    }

    /** Copies a name into words and returns its hash. */
    private static int load(ByteBuffer bytes, int offset, int length, long[] into, int at) {
        long hash = SEED + length;
        for (int left = length; left > 0; left -= Long.BYTES) {
            long word = NameList.wordAt(bytes, offset + length - left);
            word &= -1L >>> (Math.max(0, Long.BYTES - left) * Byte.SIZE);
            into[at++] = word;
            hash = mix(hash, word);
        }
        return finish(hash);
    }

    /** A hash of a number from an input. */
    public static int spread(long number) {
        return finish(mix(SEED, number));
    }

    private static int finish(long hash) {
        return (int) ((hash * MIXER) >>> 32);
    }

    private static long mix(long hash, long word) {
        long product = (hash ^ word) * MIXER;
        return product ^ (product >>> 29);
    }

    /** The slot that has this name, or the empty one where it belongs. */
    private int probe(long[] key, int at, int length, int hash) {
        int mask = slots.length - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            int row = (slots[slot] - 1) * ROW;
            if (row < 0
                    || (rows[row + HASH] == hash
                            && rows[row + LENGTH] == length
                            && same(words, rows[row + START], key, at, length))) {
                return slot;
            }
        }
    }

    private static boolean same(long[] words, int start, long[] key, int at, int length) {
        for (int i = wordCount(length) - 1; i >= 0; i--) {
            if (words[start + i] != key[at + i]) {
                return false;
            }
        }
        return true;
    }

    private int newId() {
        if (firstFree != ABSENT) {
            int id = firstFree;
            firstFree = rows[id * ROW + START];
            return id;
        }
        if (limit == users.length) {
            growTo(limit * 2);
        }
        return limit++;
    }

    private void growTo(int names) {
        rows = Arrays.copyOf(rows, names * ROW);
        users = Arrays.copyOf(users, names);
    }

    private void reserveWords(int count) {
        if (wordsUsed + count > words.length) {
            words = Arrays.copyOf(words, Math.max(wordsUsed + count, words.length * 2));
        }
    }

    private void rehash(int capacity) {
        slots = new int[capacity];
        for (int id = 0; id < limit; id++) {
            if (isLive(id)) {
                int slot = rows[id * ROW + HASH] & (capacity - 1);
                while (slots[slot] != 0) {
                    slot = (slot + 1) & (capacity - 1);
                }
                slots[slot] = id + 1;
            }
        }
    }

    /** Empties a name's slot, and moves up those that had to pass over it, so that no tombstones pile up. */
    private void vacate(int id) {
        int mask = slots.length - 1;
        int hole = rows[id * ROW + HASH] & mask;
        while (slots[hole] != id + 1) {
            hole = (hole + 1) & mask;
        }
        for (int slot = (hole + 1) & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            int home = rows[(slots[slot] - 1) * ROW + HASH] & mask;
            if (((slot - home) & mask) >= ((slot - hole) & mask)) {
                slots[hole] = slots[slot];
                hole = slot;
            }
        }
        slots[hole] = 0;
    }

    private void compact() {
        long[] packed = new long[2 * (wordsUsed - wordsWasted) + 32];
        int used = 0;
        for (int id = 0; id < limit; id++) {
            if (isLive(id)) {
                int count = wordCount(rows[id * ROW + LENGTH]);
                System.arraycopy(words, rows[id * ROW + START], packed, used, count);
                rows[id * ROW + START] = used;
                used += count;
            }
        }
        words = packed;
        wordsUsed = used;
        wordsWasted = 0;
    }

    public View view() {
        return new View();
    }

    /**
     * The names that are here now, for one other thread to search while more are interned. A name's row and words do not
     * change until some name goes, so its answers hold for as long as it {@link #isCurrent}.
     */
    public final class View {
        private final int[] slots = Names.this.slots;
        private final int[] rows = Names.this.rows;
        private final long[] words = Names.this.words;
        private final int releasesBefore = releases;
        /** A number that is free may be filled in at any moment, so with one of those the view shows nothing. */
        public final int limit = firstFree == ABSENT ? Names.this.limit : 0;

        private long[] key = new long[16];

        private View() {}

        /** For the thread that owns the names. */
        public boolean isCurrent() {
            return releases == releasesBefore;
        }

        public int[] find(NameList list) {
            int[] ids = new int[list.count()];
            for (int i = 0; i < ids.length; i++) {
                int length = list.length(i);
                key = wordCount(length) <= key.length ? key : new long[wordCount(length)];
                ids[i] = find(length, load(list.buffer(i), list.offset(i), length, key, 0));
            }
            return ids;
        }

        /** An older name never lies beyond a newer one, so the search ends at the first of those. */
        private int find(int length, int hash) {
            int mask = slots.length - 1;
            for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
                int id = slots[slot] - 1;
                if (id == ABSENT || id >= limit) {
                    return ABSENT;
                }
                int row = id * ROW;
                if (rows[row + HASH] == hash
                        && rows[row + LENGTH] == length
                        && same(words, rows[row + START], key, 0, length)) {
                    return id;
                }
            }
        }
    }
}
