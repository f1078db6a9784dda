package dev.tenon.platform.elf.link;

/** One thing to do when a unit starts. What the numbers mean depends on the action. */
public record StartStep(Action action, ElfImage image, long address, long detail, long size) {
    public enum Action {
        /** Copies {@code size} bytes to {@code detail}. */
        COPY,
        /** Calls a resolver, and stores its result at {@code detail}. */
        RESOLVE,
        /** Calls a function. */
        CALL,
        /** Calls each function in an array of {@code size} bytes. */
        CALL_EACH,
        /** Has a function called at exit, before those that were registered earlier. */
        AT_EXIT,
        AT_EXIT_EACH
    }
}
