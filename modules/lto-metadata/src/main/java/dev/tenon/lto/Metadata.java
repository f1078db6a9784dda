package dev.tenon.lto;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The lists of strings in a module's metadata. IDs count the strings first, then all other entries. */
final class Metadata {
    private static final int NODE = 3;
    private static final int NAME = 4;
    private static final int DISTINCT_NODE = 5;
    private static final int KIND = 6;
    private static final int NAMED_NODE = 10;
    private static final int STRINGS = 35;
    private static final int GLOBAL_DECL_ATTACHMENT = 36;
    private static final int INDEX_OFFSET = 38;
    private static final int INDEX = 39;

    private final BlockReader records;
    private final Budget budget;
    private final Positions entries = new Positions();
    private final Map<String, long[]> namedNodes = new HashMap<>();
    private @Nullable Bytes characters;
    private int[] stringStarts = {0};

    Metadata(BlockReader records, Budget budget) {
        this.records = records;
        this.budget = budget;
        while (records.nextRecord()) {
            budget.spend(Budget.NUMBER);
            switch (records.code()) {
                case STRINGS -> readStrings();
                case INDEX_OFFSET -> jumpToIndex();
                case NAME -> readNamedNode();
                case KIND, GLOBAL_DECL_ATTACHMENT -> {}
                default -> entries.add(records.recordStart());
            }
        }
    }

    private void readStrings() {
        Bytes blob = records.blob("the metadata's strings");
        long lengthsSize = records.operand(1);
        Bits lengths = Bits.of(blob.slice(0, lengthsSize, "the lengths of the metadata's strings"));
        Bytes text = blob.slice(lengthsSize, blob.size() - lengthsSize, "the metadata's characters");
        long count = lengths.checkCount(records.operand(0), 6, "lengths");
        budget.spend(count);
        stringStarts = new int[Math.clamp(count + 1, 1, Integer.MAX_VALUE - 8)];
        for (int i = 1; i < stringStarts.length; i++) {
            long length = lengths.vbr(6);
            stringStarts[i] = text.check(stringStarts[i - 1], length, "a string") + (int) length;
        }
        characters = text;
    }

    /** Debug information is most of a module's metadata, and the index saves reading through it. */
    private void jumpToIndex() {
        long position = records.recordEnd();
        long distance = records.operand(0) | records.operand(1) << 32;
        if (distance < 0) {
            throw records.error("the metadata's index is before its offset");
        }
        records.seek(position + distance);
        if (!records.nextRecord() || records.code() != INDEX) {
            throw records.error("the metadata's index is not where its offset says");
        }
        budget.spend((long) Budget.NUMBER * records.size());
        for (int i = 0; i < records.size(); i++) {
            position += records.operand(i);
            entries.add(position);
        }
    }

    private void readNamedNode() {
        String name = records.text();
        if (!records.nextRecord() || records.code() != NAMED_NODE) {
            throw records.error("a name in the metadata is not followed by its node");
        }
        budget.spend(Budget.OBJECT + (long) Budget.NUMBER * records.size());
        namedNodes.put(name, records.operands());
    }

    /** The lists in the named node, or null if there is no such node. */
    @Nullable
    List<List<String>> named(String name) {
        long[] nodes = namedNodes.get(name);
        return nodes == null ? null : stringLists(nodes);
    }

    /** The lists in the value of the module flag with this key. */
    List<List<String>> moduleFlag(String key) {
        for (long id : namedNodes.getOrDefault("llvm.module.flags", new long[0])) {
            long[] flag = node(id); // behaviour, key, value
            if (flag.length == 3 && isString(flag[1]) && string(flag[1]).equals(key)) {
                return stringLists(node(flag[2]));
            }
        }
        return List.of();
    }

    private List<List<String>> stringLists(long[] nodes) {
        List<List<String>> lists = new ArrayList<>();
        for (long node : nodes) {
            List<String> list = new ArrayList<>();
            for (long id : node(node)) {
                list.add(string(id));
            }
            lists.add(list);
        }
        return lists;
    }

    /** The IDs of a node's operands, with -1 for null. */
    private long[] node(long id) {
        long index = id - (stringStarts.length - 1);
        if (entries.has(index)) {
            records.recordAt(entries.get(index));
            if (records.code() == NODE || records.code() == DISTINCT_NODE) {
                budget.spend(Budget.OBJECT + (long) records.size());
                long[] operands = records.operands();
                for (int i = 0; i < operands.length; i++) {
                    operands[i]--;
                }
                return operands;
            }
        }
        throw records.error("metadata " + id + " should be a node");
    }

    private boolean isString(long id) {
        return id >= 0 && id < stringStarts.length - 1;
    }

    private String string(long id) {
        if (characters == null || !isString(id)) {
            throw records.error("metadata " + id + " should be a string");
        }
        int start = stringStarts[(int) id];
        int size = stringStarts[(int) id + 1] - start;
        budget.spend(Budget.OBJECT + (long) size);
        return new String(characters.slice(start, size, "a string").toArray(), StandardCharsets.UTF_8);
    }
}
