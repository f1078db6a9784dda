package dev.tenon.core.link;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What must be known of a linked version of a replaceable unit to replace it, and to free it afterwards. */
public interface VersionImage {
    /** Compares it with the next version; null if that is not an object yet. */
    @Nullable
    Renumbering renumberingIn(Definitions next);

    /** Whether it makes a pointer to this entry's function, which may have been stored anywhere. */
    boolean takesAddressOf(int entry);

    boolean callsStubOf(int entry);

    /** Whether it makes pointers to its own code, so that no scan of the threads proves that code unused. */
    boolean exposesCode();

    /** Whether it has anything besides code that a pointer may lead to. */
    boolean hasData();

    /** Whether it has destructors, or has registered some. */
    boolean hasExitWork();

    /** The earlier versions in which its variables lie. */
    List<BatchUnit> lenders();

    /** The version in which one of its global definitions lies. */
    BatchUnit holderOf(int entry);

    /** Where a thread that is in it may be. */
    List<AddressRange> code();

    /** Frees the code alone. */
    void releaseCode();
}
