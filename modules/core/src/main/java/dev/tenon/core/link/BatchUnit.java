package dev.tenon.core.link;

import org.jspecify.annotations.Nullable;

/** A unit as a linker sees it. Entries are those of its {@link SymbolList}. */
public interface BatchUnit {
    /** In place of an address: nothing defines the name. */
    long UNDEFINED = Long.MIN_VALUE;

    /** In place of an address: a standard name, whose value the linker makes for each unit. */
    long PER_UNIT = Long.MIN_VALUE + 1;

    /** In place of an address: the name is thread-local. */
    long THREAD_LOCAL = Long.MIN_VALUE + 2;

    /** In place of an address: the symbol's section was left out. */
    long LEFT_OUT = Long.MIN_VALUE + 3;

    /** In place of an address: see {@link #addressAtHand}. */
    long NOT_AT_HAND = Long.MIN_VALUE + 4;

    static boolean isAddress(long value) {
        return value > NOT_AT_HAND;
    }

    Origin origin();

    /** What was read from the input. Available until the unit is linked. */
    Definitions definitions();

    int entries();

    String nameOf(int entry);

    /** The same for all entries of a library's units that have one name, and for no others. */
    int numberOfName(int entry);

    /** The entry's flags, with the visibility and alignment that all who mention the name add up to. */
    int flagsOf(int entry);

    long sizeOf(int entry);

    /** Whether this entry is the library's winning definition of its name, or the copy of its COMDAT that is kept. */
    boolean wins(int entry);

    /** The address that the entry's name is bound to, once every unit of the batch has an image. */
    long addressOf(int entry);

    /** The same for any thread, but {@link #NOT_AT_HAND} where the system's loader, and so its lock, may be needed. */
    long addressAtHand(int entry);

    /** Whether the entry's name stands for a pointer to {@link #addressOf}. See {@link SymbolList#POINTEE}. */
    boolean isPointerTo(int entry);

    /** For a name that is {@link #PER_UNIT}, the address of the function that serves it. */
    long helperOf(int entry);

    /** For a shared library, whether the entry's name must be bound to something that the system's loader cannot see. */
    boolean needsExport(int entry);

    /** The unit's entry that the name is bound to; null if it comes from no unit. */
    Batch.@Nullable Definition targetOf(int entry);

    @Nullable
    Image image();

    /** Null unless this is a version of a replaceable unit. */
    @Nullable
    Succession succession();

    /** Whether the name of a function that it wins belongs to a {@link StubDefinitions}, which its own references get too. */
    boolean hasStub(int entry);

    void setImage(Image image);

    /** Tells of a definition's final address. Finding that is then one step, where it was a walk through the unit. */
    void announceAddress(int entry, long address);

    /** The entry of the definition that holds this address, or -1. */
    int entryAt(long address);

    /** Whether this address lies in a definition that other units go on using after this one has closed. */
    boolean sharesAddress(long address);

    /** Whether the unit's memory goes back with the close that is under way. */
    boolean isDying();
}
