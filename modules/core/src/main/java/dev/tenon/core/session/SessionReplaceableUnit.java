package dev.tenon.core.session;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.link.Input;
import dev.tenon.core.live.Replaceable;
import dev.tenon.core.support.Pinning;
import java.nio.file.Path;
import java.util.Optional;

/** A replaceable input, as its user holds it. */
public final class SessionReplaceableUnit extends SessionUnit implements ReplaceableUnit {
    private final Replaceable replaceable;

    SessionReplaceableUnit(Replaceable replaceable, Unloader unloader) {
        super(replaceable.input(), unloader);
        this.replaceable = replaceable;
    }

    @Override
    Optional<String> findInitializerSymbol() {
        return replaceable.initializerSymbol();
    }

    @Override
    public void replace(Path file, StaticData data) {
        replace(Input.read(file), data);
    }

    @Override
    public void replace(String name, byte[] bytes, StaticData data) {
        replace(Input.copyOf(name, bytes), data);
    }

    private void replace(Input bytes, StaticData data) {
        if (Pinning.isNeeded()) {
            Pinning.runRepeatable(() -> replaceable.replace(bytes, data));
        } else {
            replaceable.replace(bytes, data);
        }
    }

    @Override
    public MemoryUse reclaim() {
        return Pinning.isNeeded() ? Pinning.callRepeatable(replaceable::reclaim) : replaceable.reclaim();
    }

    @Override
    public MemoryUse reclaimOrThrow() {
        return Pinning.isNeeded() ? Pinning.callRepeatable(replaceable::reclaimOrThrow) : replaceable.reclaimOrThrow();
    }

    @Override
    public MemoryUse discardOldVersions() {
        return Pinning.isNeeded()
                ? Pinning.callRepeatable(replaceable::discardOldVersions)
                : replaceable.discardOldVersions();
    }
}
