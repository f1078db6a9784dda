package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All that LLVM is told. Its encoding is both what a child reads and the bulk of the cache's key, so only
 * {@link OutsideFiles} can shape a result without being in the key. Files are known by number: the modules, then the helpers.
 */
record Request(
        Product product,
        int optimization,
        String cpu,
        Passes passes,
        List<byte[]> modules,
        List<byte[]> helpers,
        @Nullable Set<String> keep,
        List<Set<String>> overridden) {
    /** Their order is in the keys of the cache. */
    enum Product {
        BITCODE,
        OBJECT,
        /** An object that keeps its {@link Statics}. */
        VERSION
    }

    Request with(List<byte[]> otherHelpers, Passes otherPasses) {
        return new Request(product, optimization, cpu, otherPasses, modules, otherHelpers, keep, overridden);
    }

    Set<String> overriddenIn(int module) {
        return overridden.isEmpty() ? Set.of() : overridden.get(module);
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

    void writeTo(DataOutputStream out) throws IOException {
        out.writeByte(List.of(Product.values()).indexOf(product));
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
            writeNames(out, overriddenIn(i));
        }
    }

    static Request readFrom(DataInputStream in) throws IOException {
        Product product = Product.values()[in.readByte()];
        int optimization = in.readByte();
        String cpu = readText(in);
        Passes passes = Passes.readFrom(in);
        List<byte[]> modules = readFiles(in);
        List<byte[]> helpers = readFiles(in);
        Set<String> keep = in.readBoolean() ? readNames(in) : null;
        List<Set<String>> overridden = new ArrayList<>();
        for (int i = 0; i < modules.size(); i++) {
            overridden.add(readNames(in));
        }
        return new Request(product, optimization, cpu, passes, modules, helpers, keep, overridden);
    }

    private static void writeFiles(DataOutputStream out, List<byte[]> files) throws IOException {
        out.writeInt(files.size());
        for (byte[] file : files) {
            writeBytes(out, file);
        }
    }

    private static List<byte[]> readFiles(DataInputStream in) throws IOException {
        List<byte[]> files = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            files.add(readBytes(in));
        }
        return files;
    }

    /** Sorted, so that equal sets give equal keys. */
    private static void writeNames(DataOutputStream out, Set<String> names) throws IOException {
        writeTexts(out, new TreeSet<>(names));
    }

    private static Set<String> readNames(DataInputStream in) throws IOException {
        return new HashSet<>(readTexts(in));
    }

    static void writeTexts(DataOutputStream out, Collection<String> texts) throws IOException {
        out.writeInt(texts.size());
        for (String text : texts) {
            writeText(out, text);
        }
    }

    static List<String> readTexts(DataInputStream in) throws IOException {
        List<String> texts = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            texts.add(readText(in));
        }
        return texts;
    }

    static void writeText(DataOutputStream out, String text) throws IOException {
        writeBytes(out, text.getBytes(UTF_8));
    }

    static String readText(DataInputStream in) throws IOException {
        return new String(readBytes(in), UTF_8);
    }

    static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    /** Allocates only for what arrives, since a child that is going astray may send any length. */
    static byte[] readBytes(DataInputStream in) throws IOException {
        int length = in.readInt();
        byte[] bytes = in.readNBytes(Math.max(length, 0));
        if (bytes.length != length) {
            throw new EOFException();
        }
        return bytes;
    }
}
