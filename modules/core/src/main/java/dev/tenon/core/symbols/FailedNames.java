package dev.tenon.core.symbols;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names whose lookup has failed since the session's inputs last changed. */
public final class FailedNames {
    private @Nullable Set<String> names;
    private long version;

    public synchronized void add(List<String> failed, long inputsVersion) {
        if (names == null || version != inputsVersion) {
            names = new HashSet<>();
            version = inputsVersion;
        }
        names.addAll(failed);
    }

    public synchronized boolean contains(String name, long inputsVersion) {
        return names != null && version == inputsVersion && names.contains(name);
    }
}
