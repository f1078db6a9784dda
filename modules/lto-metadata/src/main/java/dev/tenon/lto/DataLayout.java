package dev.tenon.lto;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** The parts of a {@code target datalayout} that decide names and sizes. Results are in bytes. */
final class DataLayout {
    private static final int MAX_BITS = 1 << 24;

    private record Pointer(long size, long alignment) {}

    private final Block module;
    // By width in bits. A layout states only how it differs from these.
    private final TreeMap<Long, Long> integers = new TreeMap<>(Map.of(1L, 1L, 8L, 1L, 16L, 2L, 32L, 4L, 64L, 4L));
    private final Map<Long, Long> floats = new HashMap<>();
    private final Map<Long, Long> vectors = new HashMap<>();
    private final Map<Long, Pointer> pointers = new HashMap<>();
    private Pointer defaultPointer = new Pointer(8, 8);
    private long aggregateAlignment = 1;
    private char mangling;

    DataLayout(String text, Block module) {
        this.module = module;
        for (String item : text.split("-", -1)) {
            if (!item.isEmpty()) {
                read(item.charAt(0), item.substring(1).split(":", -1));
            }
        }
    }

    private void read(char letter, String[] fields) {
        switch (letter) {
            case 'm' -> mangling = fields.length > 1 && !fields[1].isEmpty() ? fields[1].charAt(0) : 0;
            case 'i' -> integers.put(number(fields, 0), bytes(fields, 1));
            case 'f' -> floats.put(number(fields, 0), bytes(fields, 1));
            case 'v' -> vectors.put(number(fields, 0), bytes(fields, 1));
            case 'a' -> aggregateAlignment = bytes(fields, 1);
            case 'p' -> {
                Pointer pointer = new Pointer(bytes(fields, 1), bytes(fields, 2));
                long addressSpace = number(fields, 0);
                if (addressSpace == 0) {
                    defaultPointer = pointer;
                } else {
                    pointers.put(addressSpace, pointer);
                }
            }
            default -> {}
        }
    }

    private long bytes(String[] fields, int index) {
        return Math.max(1, Math.ceilDiv(number(fields, index), 8));
    }

    /** Letters are passed over: they mark special pointers, or name an address space. */
    private long number(String[] fields, int index) {
        String field = index < fields.length ? fields[index] : "";
        long number = 0;
        for (int i = 0; i < field.length() && field.charAt(i) != '('; i++) {
            int digit = Character.digit(field.charAt(i), 10);
            number = digit < 0 ? number : number * 10 + digit;
            if (number > MAX_BITS) {
                throw module.error("the data layout has a number above " + MAX_BITS);
            }
        }
        return number;
    }

    /** The letter after {@code m:}, or 0 if names are not mangled. */
    char mangling() {
        return mangling;
    }

    long pointerSize(long addressSpace) {
        return pointers.getOrDefault(addressSpace, defaultPointer).size;
    }

    long pointerAlignment(long addressSpace) {
        return pointers.getOrDefault(addressSpace, defaultPointer).alignment;
    }

    /** A width that is not listed is aligned as the next wider one, or else as the widest. */
    long integerAlignment(long bits) {
        Map.Entry<Long, Long> wider = integers.ceilingEntry(bits);
        return (wider == null ? integers.lastEntry() : wider).getValue();
    }

    long floatAlignment(long bits) {
        return floats.getOrDefault(bits, naturalAlignment(bits));
    }

    long vectorAlignment(long bits) {
        return vectors.getOrDefault(bits, naturalAlignment(bits));
    }

    long aggregateAlignment() {
        return aggregateAlignment;
    }

    private static long naturalAlignment(long bits) {
        long bytes = Math.ceilDiv(bits, 8);
        return bytes <= 1 ? 1 : Long.highestOneBit(bytes - 1) << 1;
    }
}
