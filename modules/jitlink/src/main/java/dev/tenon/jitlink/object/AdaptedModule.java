package dev.tenon.jitlink.object;

import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Intermediate;
import java.util.List;
import java.util.Map;

/** A module of IR, declared as its format's object will be. What does not depend on the format is the module's own. */
public abstract class AdaptedModule implements Intermediate {
    /** The module as it was read. */
    protected final Intermediate module;

    protected AdaptedModule(Intermediate module) {
        this.module = module;
    }

    @Override
    public final Compiler.Module module() {
        return module.module();
    }

    @Override
    public final List<String> sections() {
        return module.sections();
    }

    @Override
    public Map<String, String> signatures() {
        return module.signatures();
    }

    @Override
    public final String format() {
        return module.format();
    }

    @Override
    public final boolean needsEarlyLink() {
        return module.needsEarlyLink();
    }

    @Override
    public final Description describe() {
        return module.describe();
    }
}
