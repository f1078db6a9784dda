package dev.tenon.jitlink;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.ObjectPlatform;

/** A platform as the {@link BatchLinker} sees it. */
public interface LinkingPlatform extends ObjectPlatform {
    Linkage begin(Batch.Part part, Batch batch);
}
