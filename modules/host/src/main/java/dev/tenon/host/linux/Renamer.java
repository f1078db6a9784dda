package dev.tenon.host.linux;

import dev.tenon.host.Arrival;
import dev.tenon.host.common.Standalone;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Prepares rename.c, which does {@link LinkMap#rename} for a group's copies from inside {@code dlopen}. */
final class Renamer {
    private static volatile byte[] code = {};

    private Renamer() {}

    /** Empty if there is no copy. */
    static byte[] codeFor(LinuxProcess process, List<Arrival> arrivals) {
        StringBuilder pairs = new StringBuilder();
        for (Arrival arrival : arrivals) {
            if (arrival.copy() != null) {
                pairs.append(arrival.path()).append('\0').append(arrival.name()).append('\0');
            }
        }
        if (pairs.isEmpty()) {
            return new byte[0];
        }
        code = code.length == 0 ? Standalone.code("linux-" + LinuxMachine.OWN.name, "rename") : code;
        byte[] text = pairs.append('\0').toString().getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(code.length + Long.BYTES + text.length)
                .order(ByteOrder.nativeOrder())
                .put(code)
                .putLong(DlHandle.cLibrary(process).handle())
                .put(text)
                .array();
    }
}
