package dev.tenon.jitlink.graph;

import dev.tenon.core.link.Hooks;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What plugins have left with one object: their holds, and what to do before its memory goes. */
final class Attachments implements Runnable {
    private final List<Hooks.Owner> held = new ArrayList<>(1);
    private final List<Runnable> atRelease = new ArrayList<>(0);

    void hold(Hooks.@Nullable Owner plugin) {
        if (plugin != null && !held.contains(plugin)) {
            held.add(plugin); // First, since it may fail.
            plugin.hold();
        }
    }

    void atRelease(Runnable action) {
        atRelease.add(action);
    }

    /** Does all of it, the newest first, and once. Nothing may stop the memory from being freed. */
    @Override
    public void run() {
        while (!atRelease.isEmpty()) {
            try {
                atRelease.removeLast().run();
            } catch (RuntimeException | Error thrown) {
                Thread self = Thread.currentThread();
                self.getUncaughtExceptionHandler().uncaughtException(self, thrown);
            }
        }
        while (!held.isEmpty()) {
            held.removeLast().release();
        }
    }
}
