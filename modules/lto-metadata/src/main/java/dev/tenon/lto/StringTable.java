package dev.tenon.lto;

import java.nio.charset.StandardCharsets;

/** Characters that records refer to by offset and size. */
final class StringTable {
    private final Bytes table;
    private final byte[] characters;
    private final Budget budget;

    StringTable(Bytes table, Budget budget) {
        this.table = table;
        this.characters = table.toArray();
        this.budget = budget;
    }

    String get(long offset, long size) {
        int start = table.check(offset, size, "a name");
        budget.spend(size);
        return size == 0 ? "" : new String(characters, start, (int) size, StandardCharsets.UTF_8);
    }
}
