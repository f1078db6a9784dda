package dev.tenon.jitlink.archive;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Origin;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An archive in the GNU or the BSD style. A member's key is the offset of its header. */
final class ArArchive implements Archive {
    private static final int HEADER_SIZE = 60;
    private static final int NAME_SIZE = 16;
    private static final int SIZE_AT = 48;
    private static final int SIZE_DIGITS = 10;
    /** So many cannot overflow. */
    private static final int MAX_DIGITS = 18;

    private static final String BSD_LONG_NAME = "#1/";

    private final Input input;
    private final MemorySegment file;
    /** The same, unless it is too large for a buffer. */
    private final @Nullable ByteBuffer whole;

    private final boolean thin;
    private final long firstMember;
    private byte[] longNames = {};
    private @Nullable Index index;

    /** The archive that this thin one last took a member of. Its members are listed together, so it is read once. */
    private volatile @Nullable ArArchive nested;

    /** A member's name as its header has it, and where its bytes are. */
    private record Header(String name, long start, long size, long next) {}

    ArArchive(Input input) {
        this.input = input;
        file = input.bytes();
        whole = file.byteSize() <= Input.MAX_SIZE ? input.buffer() : null;
        thin = bytes(0, Long.BYTES).getLong(0) == ArchiveFormat.THIN_MAGIC;
        long at = Long.BYTES;
        while (at < file.byteSize()) {
            Header header = header(at);
            if (!readSpecialMember(header)) {
                break;
            }
            at = header.next();
        }
        firstMember = at;
        checkIsWhole();
    }

    private boolean readSpecialMember(Header header) {
        String name = header.name();
        boolean gnuIndex = name.equals("/") || name.equals("/SYM64/");
        if (!gnuIndex && !name.equals("//") && !name.startsWith("__.SYMDEF")) {
            return false;
        }
        if (header.size() > Input.MAX_SIZE) {
            throw input.origin().malformed("its table '" + name + "' is over 2 GiB");
        }
        ByteBuffer contents = bytes(header.start(), header.size());
        int wordSize = name.contains("64") ? Long.BYTES : Integer.BYTES;
        if (name.equals("//")) {
            longNames = new byte[contents.limit()];
            contents.get(longNames);
        } else if (index != null) {
            return true;
        } else if (name.equals("/")
                && header.next() < file.byteSize()
                && header(header.next()).name().equals("/")) {
            // Linkers for Windows read only the second index, and take members in its order.
            Header second = header(header.next());
            index = SymbolIndexes.readMicrosoft(
                    bytes(second.start(), Math.min(second.size(), Input.MAX_SIZE)), input.origin());
        } else {
            index = gnuIndex
                    ? SymbolIndexes.readGnu(contents, wordSize, input.origin())
                    : SymbolIndexes.readBsd(contents, wordSize, input.origin());
        }
        return true;
    }

    /** A file that was cut short is refused now, and not when some lookup happens to need its last member. */
    private void checkIsWhole() {
        long last = firstMember;
        long[] members = index == null ? new long[0] : index.members();
        for (int i = 0, count = index == null ? 0 : index.names().count(); i < count; i++) {
            if (members[i] > last) {
                last = members[i];
            }
        }
        if (last > firstMember || last < file.byteSize()) {
            do {
                last = header(last).next();
            } while (last < file.byteSize());
        }
    }

    private ByteBuffer bytes(long offset, long size) {
        ByteBuffer part = whole != null
                ? whole.slice((int) offset, (int) size)
                : file.asSlice(offset, size).asByteBuffer();
        return part.order(ByteOrder.LITTLE_ENDIAN);
    }

    private Header header(long at) {
        if (at < Long.BYTES || at > file.byteSize() - HEADER_SIZE) {
            throw malformed(at, "is past the end of the file, which is truncated or corrupt");
        }
        byte[] header = new byte[HEADER_SIZE];
        if (whole != null) {
            whole.get((int) at, header); // A slice for each header would slow a fresh JVM.
        } else {
            bytes(at, HEADER_SIZE).get(0, header);
        }
        if (header[HEADER_SIZE - 2] != '`' || header[HEADER_SIZE - 1] != '\n') {
            throw malformed(at, "has a corrupt header");
        }
        int length = NAME_SIZE;
        while (length > 0 && header[length - 1] == ' ') {
            length--;
        }
        String name = new String(header, 0, length, StandardCharsets.UTF_8);
        long size = number(header, SIZE_AT, SIZE_AT + SIZE_DIGITS, at);
        long start = at + HEADER_SIZE;
        boolean stored = !thin || name.equals("/") || name.equals("//") || name.equals("/SYM64/");
        if (stored && size > file.byteSize() - start) {
            throw malformed(at, "needs " + size + " bytes, but the file is truncated");
        }
        long next = stored ? (start + size + 1) & -2 : start;
        if (!thin && name.startsWith(BSD_LONG_NAME)) {
            long nameSize = number(header, BSD_LONG_NAME.length(), length, at);
            if (nameSize > Math.min(size, Short.MAX_VALUE)) {
                throw malformed(at, "has a name that is longer than itself");
            }
            ByteBuffer text = bytes(start, nameSize);
            int end = NameList.indexOf(text, 0, text.limit(), 0);
            return new Header(
                    NameList.decode(text, 0, end < 0 ? text.limit() : end), start + nameSize, size - nameSize, next);
        }
        return new Header(name, start, size, next);
    }

    private long number(String field, int from, long at) {
        byte[] text = field.getBytes(StandardCharsets.UTF_8);
        return number(text, from, text.length, at);
    }

    private long number(byte[] text, int from, int limit, long at) {
        long value = 0;
        int end = from;
        for (; end < Math.min(limit, from + MAX_DIGITS) && text[end] >= '0' && text[end] <= '9'; end++) {
            value = 10 * value + (text[end] - '0');
        }
        if (end == from || (end < limit && text[end] != ' ' && text[end] != ':')) {
            String field = new String(text, from, limit - from, StandardCharsets.UTF_8);
            throw malformed(at, "has '" + field.strip() + "' where its header needs a number");
        }
        return value;
    }

    private String nameOf(Header header, long at) {
        String name = header.name();
        if (!name.startsWith("/")) {
            return name.endsWith("/") ? name.substring(0, name.length() - 1) : name;
        }
        long offset = number(name, 1, at);
        if (offset >= longNames.length) {
            throw malformed(at, "has a name outside the table of names");
        }
        // GNU ends a name with a slash and a line feed, and Microsoft with a zero.
        int start = (int) offset;
        int end = start;
        while (end < longNames.length && longNames[end] != '\n' && longNames[end] != 0) {
            end++;
        }
        end -= end > start && longNames[end - 1] == '/' ? 1 : 0;
        return new String(longNames, start, end - start, StandardCharsets.UTF_8);
    }

    private LinkException malformed(long at, String what) {
        return input.origin().malformed("the member at offset " + at + " " + what);
    }

    @Override
    public @Nullable Index index() {
        return index;
    }

    @Override
    public boolean isThin() {
        return thin;
    }

    @Override
    public long[] members() {
        long[] keys = new long[16];
        int count = 0;
        for (long at = firstMember; at < file.byteSize(); at = header(at).next()) {
            keys = count < keys.length ? keys : Arrays.copyOf(keys, 2 * count);
            keys[count++] = at;
        }
        return Arrays.copyOf(keys, count);
    }

    @Override
    public Input member(long key) {
        Header header = header(key);
        Origin origin = new Origin(input.origin().file(), nameOf(header, key));
        if (thin) {
            return memberOfThin(origin, header);
        }
        return header.size() <= Input.MAX_SIZE
                ? new Input(origin, bytes(header.start(), header.size()))
                : new Input(origin, file.asSlice(header.start(), header.size()), null);
    }

    /** A thin archive names files, or, as "/name:offset", members of other archives. */
    private Input memberOfThin(Origin origin, Header header) {
        Path self = input.path();
        if (self == null) {
            throw origin.error(
                    Problem.Kind.UNSUPPORTED, "a thin archive must be added by its path, to find its members");
        }
        Path path;
        try {
            path = self.resolveSibling(origin.member());
        } catch (InvalidPathException e) {
            throw origin.notAFileName(e);
        }
        if (!Files.isRegularFile(path) && Files.exists(path)) {
            throw origin.error(Problem.Kind.UNREADABLE_INPUT, "is a folder, a device or a pipe, and not a file");
        }
        int colon = header.name().indexOf(':');
        if (colon < 0 || !header.name().startsWith("/")) {
            return Input.read(origin, path);
        }
        ArArchive archive = nested;
        if (archive == null || !path.equals(archive.input.path())) {
            Input named = Input.read(origin, path);
            if (named.bytes().byteSize() < Long.BYTES || named.buffer().getLong(0) != ArchiveFormat.MAGIC) {
                throw origin.malformed("is not the archive that it was when the thin archive was made");
            }
            archive = new ArArchive(named);
            nested = archive;
        }
        return archive.member(number(header.name(), colon + 1, 0));
    }
}
