package dev.tenon.jitlink.relocate;

/**
 * Makes a link begin again, after a step has changed what layout will decide, such as that code must lie in low memory.
 */
public final class RestartLayout extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RestartLayout() {
        super(null, null, false, false);
    }
}
