package dev.tenon.core.kernel;

import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Relocatable;
import dev.tenon.core.spi.Transform;
import java.lang.foreign.MemorySegment;

/** Passes what has been read through plugins' transforms. */
final class Transforms {
    private Transforms() {}

    static Definitions apply(SessionLibrary library, Definitions read, Origin origin) {
        try (Hooks hooks = library.hooks()) {
            Definitions result = read;
            for (Hooks.Hook<Transform> hook : hooks.irTransforms()) {
                if (result instanceof Intermediate module) {
                    result = apply(library, hook, module.module().bytes().clone(), origin);
                }
            }
            for (Hooks.Hook<Transform> hook : hooks.objectTransforms()) {
                if (result instanceof Relocatable object) {
                    result = apply(library, hook, object.copyOfFile(), origin);
                }
            }
            return result;
        }
    }

    private static Definitions apply(SessionLibrary library, Hooks.Hook<Transform> hook, byte[] bytes, Origin origin) {
        try {
            byte[] changed = hook.callback().apply(origin.toString(), bytes).clone();
            Contents contents = library.session.reader.read(new Input(origin, MemorySegment.ofArray(changed), null));
            if (contents instanceof Relocatable || contents instanceof Intermediate) {
                return (Definitions) contents;
            }
            throw new IllegalArgumentException("its transform returned neither an object nor LLVM IR");
        } catch (Throwable thrown) {
            throw hook.owner().failure(origin, thrown);
        }
    }
}
