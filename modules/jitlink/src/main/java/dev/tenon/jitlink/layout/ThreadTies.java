package dev.tenon.jitlink.layout;

/** What an image asks about the process's threads. Whoever runs its code knows, and tells the image whom to ask. */
public interface ThreadTies {
    boolean isRunByThread(ObjectImage image);

    /** Whether a thread runs its code, or has yet to destroy something of it. */
    boolean isInUse(ObjectImage image);

    /** See {@link dev.tenon.core.link.Image#retire}. */
    void retire(ObjectImage image);

    /** Its memory is about to go. May be repeated. */
    void release(ObjectImage image);
}
