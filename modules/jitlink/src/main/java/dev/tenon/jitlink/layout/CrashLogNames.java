package dev.tenon.jitlink.layout;

import static dev.tenon.host.AddressNames.CODE;
import static dev.tenon.host.AddressNames.ROW_WORDS;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.memory.PartMemory;
import dev.tenon.jitlink.object.NamePrefix;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Names each object's functions for the JVM's crash log, as in {@code [tenant: libz.a]::inflate}. Libraries share a
 * synthetic DSO, so the name has to tell which one it is: that is the label, in brackets. What no function covers is
 * counted from the start of its object, as in {@code [tenant: libz.a](inflate.o)}. For one thread.
 */
public final class CrashLogNames {
    private static final NamePrefix MANGLED = NamePrefix.of("_Z");

    /** The JVM's demangler takes no longer name. */
    private static final int LONGEST_NAME = 1024;

    private static final int LONGEST_LABEL_PART = 120;
    /** More than what joins a label to a name, and ends that. */
    private static final int JOINTS = 24;

    /** Symbols can share a name, so a small file could otherwise fill the heap. */
    private static final int MOST_TEXT = 64 << 20;

    private static final int FIRST_TEXT_SIZE = 128;

    private final PartLink link;
    private final PartMemory memory;
    private final long code;

    /** Symbols, each with a last bit that says whether its name is mangled. */
    private int[] found = {};

    private long[] rows = new long[4 * ROW_WORDS];
    private int rowCount;
    private byte[] text = new byte[FIRST_TEXT_SIZE];
    private ByteBuffer words = ByteBuffer.wrap(text).order(ByteOrder.LITTLE_ENDIAN);
    private int textLength;
    private int labelAt;
    private int labelLength;

    /** The file of the last object, whose name and label still begin the text. */
    private String file = "";

    public CrashLogNames(PartLink link) {
        this.link = link;
        memory = link.memory;
        code = memory.start(Layout.CODE);
    }

    /** Does nothing for an object that has its names, or where they would serve no one. */
    public void add(PlacedObject placed) {
        if (link.trial || !memory.lacksNames(placed.slice)) {
            return;
        }
        rowCount = 0;
        putObject(placed.unit.origin());
        int objectEnd = textLength;
        addFunctions(placed);
        int functions = rowCount;
        addRanges(placed);
        if (rowCount > 0 && !memory.addNames(placed.slice, rows, rowCount, text, textLength)) {
            long[] ranges = Arrays.copyOfRange(rows, functions * ROW_WORDS, rowCount * ROW_WORDS);
            var _ = memory.addNames(placed.slice, ranges, rowCount - functions, text, objectEnd);
        }
    }

    private void putLabel(String of) {
        file = of;
        textLength = 0;
        if (!putAscii(file, 0, file.length())) {
            put(file);
        }
        text[textLength++] = 0;
        labelAt = textLength;
        text[textLength++] = '[';
        putPrintable(link.library.owner.name(), 0);
        text[textLength++] = ':';
        text[textLength++] = ' ';
        int name = file.lastIndexOf('/') + 1;
        // Modules that were optimized together are one object, with several files in its name.
        putPrintable(file, name > 0 && file.contains(" + ") ? 0 : name);
        text[textLength++] = ']';
        labelLength = textLength - labelAt;
    }

    private void putObject(Origin origin) {
        if (labelLength == 0 || !file.equals(origin.file())) {
            putLabel(origin.file());
        }
        textLength = labelAt + labelLength;
        if (!origin.member().isEmpty()) {
            text[textLength++] = '(';
            putPrintable(origin.member(), 0);
            text[textLength++] = ')';
        }
        text[textLength++] = 0;
    }

    private void putPrintable(String part, int from) {
        int to = Math.min(part.length(), from + LONGEST_LABEL_PART);
        if (!putAscii(part, from, to)) {
            put(Problem.printable(part.substring(from, to)));
        }
    }

    /** Puts nothing unless all is printable ASCII. Like {@link #put}, it leaves room for a few more bytes. */
    private boolean putAscii(String part, int from, int to) {
        reserve(to - from + JOINTS);
        int end = textLength;
        for (int i = from; i < to; i++) {
            char letter = part.charAt(i);
            if (letter < ' ' || letter > '~') {
                return false;
            }
            text[end++] = (byte) letter;
        }
        textLength = end;
        return true;
    }

    private void put(String part) {
        byte[] bytes = part.getBytes(StandardCharsets.UTF_8);
        reserve(bytes.length + JOINTS);
        System.arraycopy(bytes, 0, text, textLength, bytes.length);
        textLength += bytes.length;
    }

    private void reserve(int bytes) {
        if (text.length - textLength < bytes) {
            text = Arrays.copyOf(text, Math.addExact(textLength, Math.max(bytes, textLength)));
            words = ByteBuffer.wrap(text).order(ByteOrder.LITTLE_ENDIAN);
        }
    }

    /** Backwards, since global symbols come last, and are the better names for an address that has several. */
    private void addFunctions(PlacedObject placed) {
        Symbols symbols = placed.symbols;
        found = found.length < symbols.count() ? new int[symbols.count()] : found;
        int count = symbols.findFunctions(found);
        // The names have left the cache. In a loop that does little else, they are fetched side by side.
        for (int i = 0; i < count; i++) {
            found[i] = found[i] << 1 | (MANGLED.matches(symbols.nameHead(found[i])) ? 1 : 0);
        }
        for (int i = count - 1; i >= 0 && textLength < MOST_TEXT; i--) {
            int symbol = found[i] >>> 1;
            int section = symbols.section(symbol);
            if (section > 0 && placed.segments[section] == Layout.CODE) {
                addFunction(placed, symbol, section, (found[i] & 1) != 0);
            }
        }
    }

    /** A label in assembly often has no size, and then names all up to the next function. */
    private void addFunction(PlacedObject placed, int symbol, int section, boolean mangled) {
        long value = placed.symbols.value(symbol);
        long room = placed.sections.size(section) - value;
        if (value >= 0 && room > 0) {
            long size = placed.symbols.size(symbol);
            addRow(CODE | textLength, code + placed.offsets[section] + value, size > 0 && size < room ? size : room);
            putName(placed.symbols, symbol, mangled);
        }
    }

    private void putName(Symbols symbols, int symbol, boolean mangled) {
        int nameAt = textLength + labelLength + 2;
        int nameLength = copyName(symbols, symbol, nameAt);
        if (mangled && nameLength > 2) {
            text[nameAt + nameLength] = 0;
            textLength = MangledScope.insert(text, textLength, nameAt, nameLength, labelAt, labelLength);
        } else {
            System.arraycopy(text, labelAt, text, textLength, labelLength);
            text[nameAt - 2] = ':';
            text[nameAt - 1] = ':';
            textLength = nameAt + nameLength;
        }
        text[textLength++] = 0;
    }

    /** A small link is spared making room for the longest name, unless it has a long one. */
    private int copyName(Symbols symbols, int symbol, int at) {
        int most = Math.min(LONGEST_NAME, text.length - at - JOINTS);
        int length = most > 0 ? symbols.copyName(symbol, most, words, at) : most;
        if (length == most && most < LONGEST_NAME) {
            reserve(at - textLength + LONGEST_NAME + JOINTS);
            return symbols.copyName(symbol, LONGEST_NAME, words, at);
        }
        return length;
    }

    /** Gives the object's name to all of its memory, by which {@code dladdr} also tells linked code its file. */
    private void addRanges(PlacedObject placed) {
        for (int segment = 0; segment < Layout.SEGMENTS; segment++) {
            addRange(segment, memory.start(placed.slice, segment), memory.length(placed.slice, segment));
        }
        for (int section = 1; !link.placer.outputSections.isEmpty() && section < placed.segments.length; section++) {
            int segment = placed.segments[section];
            if (segment >= 0
                    && segment < Layout.SEGMENTS
                    && placed.address(section) >= memory.start(memory.commonSlice(), segment)) {
                addRange(segment, placed.address(section), placed.sections.size(section));
            }
        }
        for (int symbol = 0; placed.object.hasIndirectFunctions() && symbol < placed.symbols.count(); symbol++) {
            Long stub =
                    placed.symbols.isIndirect(symbol) ? placed.redirections().get(symbol) : null;
            if (stub != null && !placed.isBorrowed(symbol)) {
                addRange(Layout.CODE, stub, 1);
            }
        }
    }

    private void addRange(int segment, long address, long size) {
        if (size > 0) {
            addRow((segment == Layout.CODE ? CODE : 0) | labelAt, address, size);
        }
    }

    private void addRow(long name, long address, long size) {
        int at = rowCount++ * ROW_WORDS;
        rows = at < rows.length ? rows : Arrays.copyOf(rows, 4 * at);
        rows[at] = name;
        rows[at + 1] = address;
        rows[at + 2] = size;
    }
}
