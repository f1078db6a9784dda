package dev.tenon.jitlink.link;

import dev.tenon.core.Library;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.HostRuntime;
import dev.tenon.host.NativeHost;
import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.runtime.MainArguments;
import java.util.Map;

/**
 * What all of one session's linked code has in common.
 *
 * @param libraryByRecord for the address of each unit's record, which is how a helper names its caller
 * @param programObjects if the session owns the process, where its objects lie, for naming the frames of a crash
 */
public record LinkContext(
        SessionContext session,
        NativeHost host,
        Machine machine,
        HostRuntime runtime,
        MainArguments arguments,
        Map<Long, Library> libraryByRecord,
        Map<ObjectImage, PlacedObject> programObjects) {
    public boolean ownsProcess() {
        return session.program() != null;
    }
}
