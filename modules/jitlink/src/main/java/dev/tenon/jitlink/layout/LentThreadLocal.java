package dev.tenon.jitlink.layout;

import dev.tenon.host.DynamicLoader.TlsAddress;

/** A thread-local that lies in the block of an earlier version of its object. */
public record LentThreadLocal(LinkedPart part, long offset) {
    public TlsAddress address() {
        return part.tlsStart().plus(offset);
    }
}
