package dev.tenon.platform.ir;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.TimeUnit;

/** Tells that a file is as it was, without reading it. */
final class FileStamp {
    private FileStamp() {}

    /** When its inode last changed, in nanoseconds. Unlike the time of modification, no program can set that. */
    static long of(File file) {
        try {
            return ((FileTime) Files.getAttribute(file.toPath(), "unix:ctime")).to(TimeUnit.NANOSECONDS);
        } catch (IOException _) {
            return Long.MAX_VALUE;
        }
    }
}
