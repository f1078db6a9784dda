package dev.tenon.core.spi;

/**
 * A field of a {@link GraphSection} that gets its value from a symbol. It can be changed until fix-up.
 *
 * <p>Only Tenon implements it. It is valid on the thread of the pass that got it, until that pass returns, and throws as
 * {@link LinkGraph} says.
 */
public interface GraphRelocation {
    /** Where the field lies in its section. */
    long offset();

    /** Its type as the format's specification names it, such as {@code R_X86_64_PLT32}. */
    String type();

    /** The symbol that it refers to. */
    GraphSymbol target();

    /** What is added to the symbol's address, wherever the format keeps that. */
    long addend();

    /** Makes it refer to another symbol of the same object. */
    void retarget(GraphSymbol target, long addend);

    /** Takes it out, so that the field keeps its bytes. */
    void remove();
}
