package dev.tenon.jitlink.layout;

import dev.tenon.core.Library;
import dev.tenon.host.RuntimeSymbols;
import dev.tenon.host.StartPolicy;
import dev.tenon.host.Target;
import dev.tenon.jitlink.machine.Machine;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What all of one session's links have in common.
 *
 * @param libraryByRecord by the address of each unit's record, which is how a helper names its caller
 */
public record LinkContext(
        Target target,
        Machine machine,
        RuntimeSymbols runtime,
        StartPolicy policy,
        Map<Long, Library> libraryByRecord) {
    public LinkContext(Target target, Machine machine, RuntimeSymbols runtime, StartPolicy policy) {
        this(target, machine, runtime, policy, new ConcurrentHashMap<>());
    }
}
