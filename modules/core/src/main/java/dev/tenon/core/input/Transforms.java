package dev.tenon.core.input;

import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.Relocatable;
import dev.tenon.core.spi.Transform;
import java.util.List;

/** Passes what has been read through plugins' transforms. */
public final class Transforms {
    private Transforms() {}

    public static Definitions apply(Hooks hooks, InputReader reader, Definitions read, Origin origin) {
        if (hooks.owners().isEmpty()) {
            return read;
        }
        Definitions result = read;
        for (Hooks.Hook<Transform> hook : hooks.irTransforms()) {
            if (result instanceof Intermediate module) {
                result = apply(hook, reader, module.module().bytes().clone(), origin, true);
            }
        }
        for (Hooks.Hook<Transform> hook : hooks.objectTransforms()) {
            if (result instanceof Relocatable object) {
                result = apply(hook, reader, object.copyOfFile(), origin, false);
            }
        }
        return result;
    }

    /** The object that a link would make of this module. */
    public static byte[] compile(Hooks hooks, InputReader reader, Intermediate module, Origin origin) {
        Definitions result = apply(hooks, reader, module, origin);
        if (result instanceof Intermediate transformed) {
            Compiler.Job job = Compiler.Job.of(transformed.module(), List.of());
            if (hooks.objectTransforms().isEmpty()) {
                return reader.compiler().compile(job); // Its format may be one that this session cannot read.
            }
            result = apply(hooks, reader, reader.compile(job), origin);
        }
        return ((Relocatable) result).copyOfFile();
    }

    /** IR in place of an object would be compiled, and come back to the same transform without end. */
    private static Definitions apply(
            Hooks.Hook<Transform> hook, InputReader reader, byte[] bytes, Origin origin, boolean isIr) {
        try {
            byte[] changed = hook.callback().apply(origin.toString(), bytes).clone();
            Contents contents = reader.read(Input.of(origin, changed));
            if (contents instanceof Relocatable || (isIr && contents instanceof Intermediate)) {
                return (Definitions) contents;
            }
            throw new IllegalArgumentException(
                    "its transform returned " + (isIr ? "neither an object nor LLVM IR" : "no relocatable object"));
        } catch (Throwable thrown) {
            throw hook.owner().failure(origin, thrown);
        }
    }
}
