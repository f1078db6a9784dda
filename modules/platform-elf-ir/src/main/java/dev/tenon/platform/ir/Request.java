package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.link.Compiler;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All that LLVM is told. Its encoding is both what the compiler reads and the bulk of the cache's key, so only
 * {@link OutsideFiles} can shape a result without being in the key. Files are known by number: the modules, then the helpers.
 *
 * @param tier for the last three products
 */
record Request(
        Product product,
        int optimization,
        String cpu,
        Passes passes,
        List<byte[]> modules,
        List<byte[]> helpers,
        @Nullable Set<String> keep,
        List<Set<String>> overridden,
        Compiler.@Nullable Tier tier) {
    private static final int ROOM_FOR_SETTINGS = 256;

    /** Their order is in the keys of the cache, and in compiler.h. */
    enum Product {
        BITCODE,
        OBJECT,
        /** An object that keeps its local variables as the IR has them. */
        VERSION,
        QUICK,
        /** The same, and then the signatures of its functions. */
        QUICK_FROM_TEXT,
        OPTIMIZED
    }

    /** For one module, and nothing else. */
    Request(Product product, int optimization, Passes passes, byte[] module) {
        this(product, optimization, "", passes, List.of(module), List.of(), null, List.of(), null);
    }

    Request with(List<byte[]> otherHelpers, Passes otherPasses) {
        return new Request(product, optimization, cpu, otherPasses, modules, otherHelpers, keep, overridden, tier);
    }

    boolean isInBackground() {
        return product == Product.OPTIMIZED;
    }

    long irSize() {
        return sizeOf(modules) + sizeOf(helpers);
    }

    private static long sizeOf(List<byte[]> files) {
        long size = 0;
        for (byte[] file : files) {
            size += file.length;
        }
        return size;
    }

    /** With its size in front. */
    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream((int) Math.min(irSize(), 1 << 30) + ROOM_FOR_SETTINGS);
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(0);
            writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ByteBuffer.wrap(bytes.toByteArray())
                .putInt(bytes.size() - Integer.BYTES)
                .array();
    }

    @SuppressWarnings("EnumOrdinal") // Their order is fixed.
    void writeTo(DataOutputStream out) throws IOException {
        out.writeByte(product.ordinal());
        out.writeByte(optimization);
        writeText(out, cpu);
        passes.writeTo(out);
        writeFiles(out, modules);
        writeFiles(out, helpers);
        out.writeBoolean(keep != null);
        if (keep != null) {
            writeNames(out, keep);
        }
        for (int i = 0; i < modules.size(); i++) {
            writeNames(out, overridden.isEmpty() ? Set.of() : overridden.get(i));
        }
        if (tier != null) {
            writeText(out, tier.prefix());
        }
    }

    private static void writeFiles(DataOutputStream out, List<byte[]> files) throws IOException {
        out.writeInt(files.size());
        for (byte[] file : files) {
            writeBytes(out, file);
        }
    }

    /** Sorted, so that equal sets give equal keys. */
    private static void writeNames(DataOutputStream out, Set<String> names) throws IOException {
        writeTexts(out, names.isEmpty() ? names : new TreeSet<>(names));
    }

    static void writeTexts(DataOutputStream out, Collection<String> texts) throws IOException {
        out.writeInt(texts.size());
        for (String text : texts) {
            writeText(out, text);
        }
    }

    static void writeText(DataOutputStream out, String text) throws IOException {
        writeBytes(out, text.getBytes(UTF_8));
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }
}
