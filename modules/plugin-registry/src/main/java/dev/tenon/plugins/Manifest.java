package dev.tenon.plugins;

import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.Plugin;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;

/** What a plugin says of itself. It is asked once, so that it cannot change its mind. */
record Manifest(String id, SortedSet<String> requires, SortedSet<String> before, SortedSet<String> after) {
    static Manifest of(Plugin plugin, Origin place) {
        String subject = "plugin " + plugin.getClass().getName();
        int version;
        Manifest manifest;
        try {
            version = plugin.apiVersion();
            manifest = new Manifest(
                    plugin.id(),
                    new TreeSet<>(plugin.requires()),
                    new TreeSet<>(plugin.runsBefore()),
                    new TreeSet<>(plugin.runsAfter()));
            subject = "plugin '" + Objects.requireNonNull(manifest.id(), "its id is null") + "'";
        } catch (RuntimeException | LinkageError e) {
            throw Failures.of(place, subject + " cannot describe itself", e);
        }
        checkVersion(subject, version, place);
        if (!isValidId(manifest.id())) {
            throw Failures.of(place, subject + ": an id is made of ASCII letters, digits, '-' and '_'");
        }
        return manifest;
    }

    static void checkVersion(String subject, long version, Origin place) {
        if (version < 1 || version > Plugin.API_VERSION) {
            throw Failures.of(
                    place,
                    subject + " is for version " + version + " of the plugin API, and this Tenon has version "
                            + Plugin.API_VERSION);
        }
    }

    private static boolean isValidId(String id) {
        for (int i = 0; i < id.length(); i++) {
            char c = id.charAt(i);
            if (c > 0x7f || !(Character.isLetterOrDigit(c) || c == '-' || c == '_')) {
                return false;
            }
        }
        return !id.isEmpty();
    }
}
