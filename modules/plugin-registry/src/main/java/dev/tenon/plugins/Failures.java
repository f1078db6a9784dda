package dev.tenon.plugins;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;

/** The errors of loading and retiring plugins. */
final class Failures {
    private Failures() {}

    static LinkException of(Origin place, String message, String... notes) {
        return place.error(Problem.Kind.PLUGIN_FAILED, message, notes);
    }

    /** The reason is often only in the cause of what a class loader or a service loader throws. */
    static LinkException of(Origin place, String what, Throwable thrown) {
        if (thrown instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        String reason = thrown.getCause() == null ? thrown.toString() : thrown + ": " + thrown.getCause();
        return place.error(Problem.Kind.PLUGIN_FAILED, what + ": " + reason, thrown);
    }

    /** For a failure that has no caller to go to. */
    static void report(LinkException failure) {
        Thread thread = Thread.currentThread();
        try {
            thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
        } catch (RuntimeException _) {
            // Ignored, as the JVM ignores what such a handler throws.
        }
    }
}
