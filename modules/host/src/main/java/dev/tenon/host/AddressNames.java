package dev.tenon.host;

/**
 * The names by which the system's loader describes addresses of linked code, as it does to the JVM for its crash log.
 * Nothing can be looked up by them. They are added in runs, one for each object. Any thread may call this.
 */
public interface AddressNames {
    /** In place of a run. Removing it does nothing. */
    int NO_RUN = 0;

    /** A row has three words: the offset of its name in the text, its address, and its size. */
    int ROW_WORDS = 3;

    /** In a row's first word: it names code. */
    long CODE = 1L << 32;

    /**
     * Where rows overlap, the one that begins last counts, and of those that begin together the first.
     *
     * @param text strings that each end with a zero, of which the first is the name of the input's file
     * @return the new run, or {@link #NO_RUN} if there is no room
     */
    int add(long[] rows, int rowCount, byte[] text, int textLength);

    /** Removes the rows of a run that name code. Never throws, not even with a full heap. */
    void removeCode(int run);

    /** Never throws either. */
    void remove(int run);
}
