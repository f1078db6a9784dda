package dev.tenon.jitlink.archive;

import dev.tenon.core.link.Contents;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.InputFormat;
import java.nio.ByteBuffer;

/** Recognizes {@code ar} archives, thick and thin. */
public final class ArchiveFormat implements InputFormat {
    static final long MAGIC = 0x0a3e686372613c21L; // "!<arch>\n"
    static final long THIN_MAGIC = 0x0a3e6e6968743c21L; // "!<thin>\n"

    /** For the service loader. */
    public ArchiveFormat() {}

    @Override
    public boolean recognizes(ByteBuffer head) {
        return head.limit() >= Long.BYTES && (head.getLong(0) == MAGIC || head.getLong(0) == THIN_MAGIC);
    }

    @Override
    public boolean readsInPlace(ByteBuffer head) {
        return true;
    }

    @Override
    public Contents read(Input input) {
        return new ArArchive(input);
    }
}
