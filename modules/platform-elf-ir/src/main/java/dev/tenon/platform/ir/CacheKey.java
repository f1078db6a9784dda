package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Everything that a result that is kept depends on. The modules are in it whole: a cold JVM compares megabytes in less time than it
 * takes to start a secure hash. Helpers and plugins, which many entries share, are in it as digests.
 */
final class CacheKey {
    /** Raise this when the same request comes to give another result. */
    private static final int VERSION = 3;

    private static final int ROOM_FOR_SETTINGS = 1 << 14;

    private static final List<String> CPU_FIELDS =
            List.of("vendor_id", "cpu family", "model", "stepping", "flags", "Features", "CPU ");

    private CacheKey() {}

    static byte[] of(Request request, File llvm) {
        ByteArrayOutputStream key = new ByteArrayOutputStream(request.modules().getFirst().length + ROOM_FOR_SETTINGS);
        try (DataOutputStream out = new DataOutputStream(key)) {
            out.writeInt(VERSION);
            Request.writeText(out, System.getProperty("os.arch"));
            Request.writeText(out, llvm.getPath());
            out.writeLong(llvm.length());
            out.writeLong(llvm.lastModified());
            Request.writeText(out, request.cpu().equals("native") ? describeThisCpu() : "");
            List<byte[]> digests = new ArrayList<>();
            for (byte[] helper : request.helpers()) {
                digests.add(Sha256.of(helper));
            }
            request.with(digests, request.passes().withoutPaths()).writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return key.toByteArray();
    }

    /** What the kernel says of the first processor, without the fields that vary, such as its speed. */
    private static String describeThisCpu() {
        String all;
        try (InputStream in = new FileInputStream("/proc/cpuinfo")) {
            all = new String(in.readNBytes(8192), ISO_8859_1);
        } catch (IOException _) {
            return "unknown at " + System.nanoTime(); // No hit is better than code for another processor.
        }
        StringBuilder description = new StringBuilder();
        for (String line : all.split("\n", -1)) {
            if (line.isEmpty()) {
                break;
            }
            for (String field : CPU_FIELDS) {
                if (line.startsWith(field)) {
                    description.append(line);
                }
            }
        }
        return description.toString();
    }
}
