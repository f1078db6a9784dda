package dev.tenon.core.link;

import dev.tenon.core.Symbol;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A unit's global names, as numbered entries. A group of sections of which a library keeps only one copy (a COMDAT) is
 * an entry too, and comes before those that it defines.
 */
public final class SymbolList {
    // An entry's binding. Among definitions, a higher one beats a lower.
    public static final int REFERENCE = 0;
    public static final int WEAK_REFERENCE = 1;
    public static final int COMDAT = 2;
    /** Defined by a shared library. */
    public static final int SHARED = 3;
    /** The start or end of a section that several units add to. */
    public static final int START_STOP = 4;

    public static final int WEAK = 5;
    /** A vague variable of a shared library that is loaded already, and so cannot be told to use another copy. */
    public static final int LOADED = 6;

    public static final int COMMON = 7;
    public static final int STRONG = 8;
    public static final int OVERRIDE = 9;
    public static final int BINDING = 0xf;

    public static final int HIDDEN = 1 << 4;
    public static final int FUNCTION = 1 << 5;
    public static final int DATA = 1 << 6;
    public static final int THREAD_LOCAL = 1 << 7;
    /** Every unit that defines it means the same thing by it, as with an inline function and its statics. */
    public static final int VAGUE = 1 << 8;
    /** A definition in a shared library that a definition in the program takes the place of. */
    public static final int INTERPOSABLE = 1 << 9;
    /** Where the base-2 logarithm of a common symbol's alignment lies, in six bits. */
    public static final int ALIGNMENT_SHIFT = 10;
    /** The input does not have this name; its format adds it. */
    public static final int IMPLIED = 1 << 16;
    /** A COMDAT whose copies are duplicates unless they have the same size, which may be a hash of their contents. */
    public static final int SAME_SIZE = 1 << 17;
    /** A COMDAT of which the largest copy is kept, and not the first. */
    public static final int LARGEST = 1 << 18;

    /** The bits that make a reference stand in for the entry before it, if nothing defines that entry's name. */
    public static final int SUBSTITUTE = 3 << 19;
    /** A substitute whose address the other name gets. */
    public static final int ALIAS = 1 << 19;
    /** A substitute to which the other name is a pointer that the linker makes. */
    public static final int POINTEE = 2 << 19;
    /** An alias that is looked for only in what the library links against. */
    public static final int IMPORTED = 3 << 19;

    /** The bits from here up are the kernel's. */
    public static final int FIRST_FREE_BIT = 1 << 21;

    private final NameList names;
    private int[] flags;
    private long[] sizes;
    private int @Nullable [] comdats;
    private boolean joint;

    public SymbolList(ByteBuffer strings, int expected) {
        names = new NameList(strings, expected);
        flags = new int[expected];
        sizes = new long[expected];
    }

    /** An empty list for names that are all spelled out. */
    public SymbolList() {
        this(ByteBuffer.allocate(0), 1);
    }

    public static boolean isDefinition(int flags) {
        return (flags & BINDING) >= SHARED;
    }

    public static Symbol.Kind kindOf(int flags) {
        return switch (flags & (FUNCTION | DATA | THREAD_LOCAL)) {
            case FUNCTION -> Symbol.Kind.FUNCTION;
            case DATA -> Symbol.Kind.DATA;
            case THREAD_LOCAL -> Symbol.Kind.THREAD_LOCAL;
            default -> Symbol.Kind.UNKNOWN;
        };
    }

    public int add(int nameOffset, int nameLength, int entryFlags, long size) {
        return describe(names.add(nameOffset, nameLength), entryFlags, size);
    }

    public int add(String name, int entryFlags, long size) {
        return describe(names.add(name), entryFlags, size);
    }

    /** Adds an entry that has the name of another list's. */
    public int add(SymbolList other, int entry, int entryFlags, long size) {
        return describe(names.add(other.names, entry), entryFlags, size);
    }

    private int describe(int entry, int entryFlags, long size) {
        if (entry == flags.length) {
            flags = Arrays.copyOf(flags, 2 * entry + 4);
            sizes = Arrays.copyOf(sizes, flags.length);
        }
        flags[entry] = entryFlags;
        sizes[entry] = size;
        joint |= (entryFlags & VAGUE) != 0 || (entryFlags & BINDING) == START_STOP;
        return entry;
    }

    /** Records that a definition stands or falls with a COMDAT. */
    public void setComdat(int entry, int comdatEntry) {
        if (comdats == null || comdats.length <= entry) {
            comdats = comdats == null ? new int[flags.length] : Arrays.copyOf(comdats, flags.length);
        }
        comdats[entry] = comdatEntry + 1;
    }

    public int count() {
        return names.count();
    }

    public NameList names() {
        return names;
    }

    public int flags(int entry) {
        return flags[entry];
    }

    public long size(int entry) {
        return sizes[entry];
    }

    public int[] copyFlags() {
        return Arrays.copyOf(flags, count());
    }

    /** By entry, and perhaps longer. Not a copy. */
    public long[] sizes() {
        return sizes;
    }

    /** Whether it has a definition that several units make together: a vague one, or the bound of a section. */
    public boolean hasJointDefinitions() {
        return joint;
    }

    public boolean hasComdats() {
        return comdats != null;
    }

    /** The entry of the COMDAT that holds this definition, or -1. */
    public int comdat(int entry) {
        return comdats == null || entry >= comdats.length ? -1 : comdats[entry] - 1;
    }
}
