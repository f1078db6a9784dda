package dev.tenon.core.link;

/** Stubs that hold the names of another unit's functions, one for each entry. They have no input. */
public interface StubDefinitions extends Definitions {
    Route route();

    /** How the stubs find their functions. */
    sealed interface Route {}

    /**
     * Each through a slot of its own, which leads to a binder until it is {@linkplain Slots#bind bound}.
     *
     * @param entry from {@link Linker#lazyEntry}
     * @param binder takes the key and a stub's entry, and returns where that call goes; 1 ends the process
     */
    record OnFirstCall(long entry, long binder, long key) implements Route {}

    /**
     * Through a table, so that all change with one store.
     *
     * @param pointer where the table's address is kept
     * @param firstSlot the row of the first entry
     */
    record ThroughTable(long pointer, int firstSlot) implements Route {}

    /** The stubs in memory. */
    interface Slots extends Image {
        void bind(int entry, long address);
    }
}
