package dev.tenon.platform.ir;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Cuts a bitcode file into files of one module each, since LLVM's C API reads no others. */
final class BitcodeModules {
    private static final int MAGIC = 0xDEC04342;
    static final int WRAPPER_MAGIC = 0x0B17C0DE;
    private static final int WRAPPER_SIZE = 20;
    private static final int BLOCK_HEADER_SIZE = 8;
    private static final int ENTER_SUBBLOCK = 1;
    private static final int MODULE_BLOCK_ID = 8;
    private static final int IDENTIFICATION_BLOCK_ID = 13;
    private static final int STRTAB_BLOCK_ID = 23;

    private BitcodeModules() {}

    static boolean isBitcode(byte[] file) {
        int magic = file.length < Integer.BYTES ? 0 : wordsOf(file).getInt(0);
        return magic == MAGIC || magic == WRAPPER_MAGIC;
    }

    /** Anything but a sound file of several modules comes back whole, for LLVM to read or to complain of. */
    static List<byte[]> split(byte[] file) {
        if (!isBitcode(file) || file.length < WRAPPER_SIZE) {
            return List.of(file);
        }
        ByteBuffer words = wordsOf(file);
        long start = words.getInt(0) == WRAPPER_MAGIC ? Integer.toUnsignedLong(words.getInt(8)) : 0;
        List<ByteArrayOutputStream> modules = new ArrayList<>();
        int firstWithoutStrings = 0;
        for (long at = start + Integer.BYTES; at + BLOCK_HEADER_SIZE <= file.length; ) {
            int header = words.getInt((int) at);
            if ((header & 3) != ENTER_SUBBLOCK) {
                break; // padding
            }
            long size = BLOCK_HEADER_SIZE + Integer.BYTES * Integer.toUnsignedLong(words.getInt((int) at + 4));
            if (at + size > file.length) {
                return List.of(file);
            }
            int id = header >>> 2 & 0xff;
            if (id == IDENTIFICATION_BLOCK_ID) {
                modules.add(new ByteArrayOutputStream());
                modules.getLast().write(file, (int) start, Integer.BYTES);
            }
            if (id == STRTAB_BLOCK_ID) { // It serves all the modules since the last one.
                for (; firstWithoutStrings < modules.size(); firstWithoutStrings++) {
                    modules.get(firstWithoutStrings).write(file, (int) at, (int) size);
                }
            } else if ((id == IDENTIFICATION_BLOCK_ID || id == MODULE_BLOCK_ID) && !modules.isEmpty()) {
                modules.getLast().write(file, (int) at, (int) size);
            }
            at += size;
        }
        return modules.size() < 2
                ? List.of(file)
                : modules.stream().map(ByteArrayOutputStream::toByteArray).toList();
    }

    private static ByteBuffer wordsOf(byte[] file) {
        return ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    }
}
