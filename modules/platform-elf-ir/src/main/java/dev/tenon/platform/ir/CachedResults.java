package dev.tenon.platform.ir;

import dev.tenon.platform.ir.CompileCache.Entry;
import dev.tenon.platform.ir.CompileCache.Maker;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Decides what may be kept in the cache, and whether what is found there still holds. */
final class CachedResults {
    private static final int CHUNK = 1 << 16;

    private final CompileCache cache;
    private final File llvm;
    private final long stamp;
    private @Nullable Maker maker;

    CachedResults(CompileCache cache, File llvm) {
        this.cache = cache;
        this.llvm = llvm;
        stamp = FileStamp.of(llvm);
    }

    /** Whether libLLVM has not changed since this was made, so that it is the one that a new executor would load. */
    boolean isCurrent() {
        return FileStamp.of(llvm) == stamp;
    }

    byte @Nullable [] find(byte[] key, Request request) {
        Entry entry = cache.find(key);
        Maker itsMaker = entry == null ? null : entry.maker();
        if (entry == null) {
            return null;
        } else if (itsMaker == null) {
            // Nothing was checked when it was stored.
            return cache.timeOfStoring(key) > stamp && !OutsideFiles.mayBeReadByAssembly(request)
                    ? entry.result()
                    : null;
        } else if (itsMaker.stamp() == stamp) {
            return entry.result();
        }
        // The same libLLVM may have been installed again, or on another machine.
        Maker own = maker();
        if (own == null || own.checksum() != itsMaker.checksum()) {
            return null;
        }
        cache.store(key, entry.result(), own);
        return entry.result();
    }

    void store(byte[] key, Request request, byte[] result) {
        Maker own = OutsideFiles.mayBeReadByAssembly(request) ? null : maker();
        if (own != null && isCurrent()) {
            cache.store(key, result, own);
        }
    }

    private synchronized @Nullable Maker maker() {
        if (maker == null) {
            try (InputStream in = new FileInputStream(llvm)) {
                CRC32C checksum = new CRC32C();
                byte[] chunk = new byte[CHUNK];
                for (int length = in.read(chunk); length > 0; length = in.read(chunk)) {
                    checksum.update(chunk, 0, length);
                }
                maker = new Maker(stamp, checksum.getValue());
            } catch (IOException _) {
                return null;
            }
        }
        return maker;
    }
}
