package dev.tenon.jitlink.archive;

import dev.tenon.core.LinkException;
import dev.tenon.core.link.Archive.Index;
import dev.tenon.core.link.Budget;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.object.NamePrefix;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Reads an archive's list of which member defines which name. Its words have 4 bytes, or 8 in a large archive. */
final class SymbolIndexes {
    /** What an ELF platform will ask the names about. */
    private static final char VERSION_MARK = '@';

    private SymbolIndexes() {}

    /** Big-endian: a count, each name's member, and then the names one after another. */
    static Index readGnu(ByteBuffer table, int wordSize, Origin origin) {
        ByteBuffer words = table.duplicate().order(ByteOrder.BIG_ENDIAN);
        long count = table.limit() < wordSize ? -1 : word(words, 0, wordSize);
        if (count < 0 || count > table.limit() / wordSize - 1) {
            throw corrupt(origin);
        }
        int stringsAt = ((int) count + 1) * wordSize;
        ByteBuffer strings = table.slice(stringsAt, table.limit() - stringsAt).order(ByteOrder.LITTLE_ENDIAN);
        NameList names = new NameList(strings, (int) count);
        long[] members = new long[(int) count];
        if (wordSize == Long.BYTES) {
            words.asLongBuffer().get(1, members);
        } else {
            int[] narrow = new int[members.length];
            words.asIntBuffer().get(1, narrow);
            for (int i = 0; i < narrow.length; i++) {
                members[i] = narrow[i] & 0xffff_ffffL;
            }
        }
        if (!names.addInARow(members.length, VERSION_MARK)) {
            throw corrupt(origin);
        }
        return new Index(names, members);
    }

    /** Little-endian: the size of the rows, rows of a name's offset and its member, the size of the names, the names. */
    static Index readBsd(ByteBuffer table, int wordSize, Origin origin) {
        long rowBytes = table.limit() < wordSize ? -1 : word(table, 0, wordSize);
        if (rowBytes < 0 || rowBytes > table.limit() - 2L * wordSize) {
            throw corrupt(origin);
        }
        int count = (int) rowBytes / (2 * wordSize);
        int stringsAt = (int) rowBytes + 2 * wordSize;
        ByteBuffer strings = table.slice(stringsAt, table.limit() - stringsAt).order(ByteOrder.LITTLE_ENDIAN);
        Budget budget = new Budget(origin, table.limit());
        NameList names = new NameList(strings, count);
        long[] members = new long[count];
        for (int i = 0; i < count; i++) {
            addName(names, strings, word(table, (2 * i + 1) * wordSize, wordSize), origin);
            budget.spend(names.length(i));
            members[i] = word(table, (2 * i + 2) * wordSize, wordSize);
        }
        return new Index(names, members);
    }

    /** Little-endian: a count and the members, a count and each name's member by its number from 1, the sorted names. */
    static Index readMicrosoft(ByteBuffer table, Origin origin) {
        long memberCount = table.limit() < Integer.BYTES ? table.limit() : word(table, 0, Integer.BYTES);
        long numbersAt = (memberCount + 2) * Integer.BYTES;
        long count = numbersAt > table.limit() ? -1 : word(table, (int) numbersAt - Integer.BYTES, Integer.BYTES);
        if (count < 0 || count * Short.BYTES > table.limit() - numbersAt) {
            throw corrupt(origin);
        }
        int stringsAt = (int) (numbersAt + count * Short.BYTES);
        ByteBuffer strings = table.slice(stringsAt, table.limit() - stringsAt).order(ByteOrder.LITTLE_ENDIAN);
        NameList names = new NameList(strings, (int) count / 4);
        long[] members = new long[(int) count / 4 + 1];
        for (int i = 0, at = 0; i < count; i++) {
            // Most of such an index is names of string literals, which take no member.
            if (NamePrefix.MICROSOFT_STRING.matches(NameList.wordAt(strings, at))) {
                at = endOf(strings, at, origin) + 1;
                continue;
            }
            int number = table.getChar((int) numbersAt + i * Short.BYTES);
            if (number == 0 || number > memberCount) {
                throw corrupt(origin);
            }
            members = names.count() < members.length ? members : Arrays.copyOf(members, (int) count);
            members[names.count()] = word(table, number * Integer.BYTES, Integer.BYTES);
            at = addName(names, strings, at, origin) + 1;
        }
        return new Index(names, members);
    }

    /** Returns where the name ends. */
    private static int addName(NameList names, ByteBuffer strings, long at, Origin origin) {
        int end = endOf(strings, at, origin);
        names.add((int) at, end - (int) at);
        return end;
    }

    private static int endOf(ByteBuffer strings, long at, Origin origin) {
        int end = at < 0 || at >= strings.limit() ? -1 : NameList.indexOf(strings, (int) at, strings.limit(), 0);
        if (end < 0) {
            throw corrupt(origin);
        }
        return end;
    }

    private static long word(ByteBuffer bytes, int at, int size) {
        return size == Long.BYTES ? bytes.getLong(at) : Integer.toUnsignedLong(bytes.getInt(at));
    }

    private static LinkException corrupt(Origin origin) {
        return origin.malformed("its symbol index is corrupt");
    }
}
