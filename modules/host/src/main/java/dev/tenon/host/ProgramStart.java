package dev.tenon.host;

/** How the program that owns a process is started there. One thread makes all these calls, in their order. */
public interface ProgramStart {
    /** The stack of that Java thread, if the program runs on it; otherwise 0. */
    long threadStackSize(long wanted);

    /**
     * Comes before the first constructor.
     *
     * @param stackSize the least that the program asks for
     */
    void prepare(long stackSize);

    void construct(long function);

    /** Returns only by throwing. */
    void runMain(long main);

    /** The program could not be started. */
    default void abandon() {}

    int argumentCount();

    long argumentVector();
}
