package dev.tenon.core.link;

import java.nio.ByteBuffer;

/** The definitions of a relocatable object. */
public interface Relocatable extends Definitions {
    /** The input as it was read. */
    ByteBuffer file();

    default byte[] copyOfFile() {
        byte[] copy = new byte[file().limit()];
        file().get(0, copy);
        return copy;
    }
}
