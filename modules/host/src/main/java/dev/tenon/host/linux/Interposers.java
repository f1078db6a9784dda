package dev.tenon.host.linux;

import dev.tenon.host.Arrival;
import dev.tenon.host.DynamicLoader;
import dev.tenon.host.DynamicLoader.Export;
import dev.tenon.host.DynamicLoader.Request;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The synthetic DSO that comes first in a group's scope: the program's names, the process's allocator, and the thread
 * registry's stand-ins. A library that is bound to it keeps it loaded, so it must need none of the others.
 */
final class Interposers {
    private Interposers() {}

    /** Null if there is nothing to put there. */
    static @Nullable SyntheticDso load(LinuxProcess process, Request request) throws DlHandle.Refusal {
        SyntheticDsoWriter writer = new SyntheticDsoWriter();
        Map<String, Export> exports = new LinkedHashMap<>();
        boolean hasOwnAllocator = false;
        for (Arrival arrival : request.arrivals()) {
            hasOwnAllocator |= arrival.has(Arrival.Trait.ALLOCATOR);
            for (String function : arrival.threadFunctions()) {
                if (exports.isEmpty()) {
                    writer.need(RegistryUsers.in(process).load().name);
                }
                exports.put(
                        function,
                        new Export(function, RegistryUsers.in(process).load().standInFor(function), 0, true));
            }
        }
        // The process has one heap, whoever supplies it.
        for (String function : DynamicLoader.ALLOCATOR) {
            long used = DlHandle.globalScope(process).find(function);
            if (used != 0
                    && (hasOwnAllocator || used != DlHandle.cLibrary(process).find(function))) {
                exports.put(function, new Export(function, used, 0, true));
            }
        }
        for (Export export : request.exports()) {
            exports.put(export.name(), export);
        }
        for (Export export : exports.values()) {
            writer.export(export);
        }
        return exports.isEmpty() ? null : SyntheticDso.load(process, writer);
    }
}
