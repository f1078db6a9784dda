package dev.tenon.platform.elf.compile;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What becomes one object. Names are C names: see {@link LinkerNames#of}.
 *
 * @param modules what is compiled; several are linked in this order and optimized as one
 * @param inlinable helpers that are linked as units of their own, and whose bodies the modules may inline
 * @param keep the names that must stay visible, or null for all
 * @param overridden for each module, its weak and common names whose winning definition is elsewhere; or an empty list
 */
public record CompileJob(
        List<IrModule> modules,
        List<IrModule> inlinable,
        @Nullable Set<String> keep,
        List<Set<String>> overridden) {
    public CompileJob {
        if (modules.isEmpty() || (!overridden.isEmpty() && overridden.size() != modules.size())) {
            throw new IllegalArgumentException(
                    modules.size() + " modules, and overridden names for " + overridden.size());
        }
    }
}
