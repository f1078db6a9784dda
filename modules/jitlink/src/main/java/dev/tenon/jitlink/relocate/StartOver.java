package dev.tenon.jitlink.relocate;

/** Thrown by a step that has made sure that the next attempt will not meet the same obstacle. */
public final class StartOver extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StartOver() {
        super(null, null, false, false);
    }
}
