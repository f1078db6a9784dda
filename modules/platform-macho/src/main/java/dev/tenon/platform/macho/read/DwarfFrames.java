package dev.tenon.platform.macho.read;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.jitlink.object.FrameRecords;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code __eh_frame}. An assembler gives its pointers no relocations, since it knows every distance within the
 * object. Sections move apart in a link, so each record is parsed to find them.
 */
final class DwarfFrames {
    private static final int DW_EH_PE_PCREL = 0x10;
    private static final int DW_EH_PE_OMIT = 0xff;

    private final Places places;
    private final SectionHeaders headers;
    private final int section;
    private final ByteBuffer bytes;
    private final Map<Long, Relocation> explicit = new HashMap<>(0);
    private final Map<Integer, Encodings> byCommonRecord = new HashMap<>(4);
    private final List<Relocation> relocations = new ArrayList<>();
    private final List<Relocation> functions = new ArrayList<>();
    private long[] described = new long[16];
    private int record;
    private int at;
    private int end;

    /** The types of an FDE's pointers. The second is -1 if it has no pointer to a table of handlers. */
    private record Encodings(int function, int handlers) {}

    DwarfFrames(Places places, int section, List<Relocation> ofFile) {
        this.places = places;
        this.headers = places.headers();
        this.section = section;
        bytes = headers.file
                .slice(headers.offset(section), (int) headers.sizes[section])
                .order(ByteOrder.LITTLE_ENDIAN);
        for (Relocation relocation : ofFile) {
            explicit.put(relocation.offset(), relocation);
        }
        for (FrameRecords records = new FrameRecords(bytes, headers.commands.origin, headers.names[section]);
                records.advance(); ) {
            record = records.offset();
            end = record + Integer.BYTES + bytes.getInt(record);
            at = record + FrameRecords.FUNCTION_FIELD;
            if (records.isDescription()) {
                readDescription();
            } else {
                byCommonRecord.put(record, readCommonRecord());
            }
        }
        relocations.addAll(explicit.values());
        Arrays.sort(described, 0, functions.size());
    }

    DecodedSection decoded() {
        return new DecodedSection(headers.names[section], SectionRole.EH_FRAME, bytes, relocations, functions);
    }

    boolean describes(long function) {
        return Arrays.binarySearch(described, 0, functions.size(), function) >= 0;
    }

    private Encodings readCommonRecord() {
        nextByte(); // version
        int letter = at;
        while (nextByte() != 0) {}
        if (bytes.get(letter++) != 'z') {
            throw unsupported("has no augmentation data");
        }
        for (int field = 0; field < 4; field++) {
            skipNumber(); // two factors, the return address's column, and the length of the data
        }
        int function = -1;
        int handlers = -1;
        for (; bytes.get(letter) != 0; letter++) {
            switch (bytes.get(letter)) {
                case 'R' -> function = typeOf(nextByte());
                case 'L' -> handlers = typeOf(nextByte());
                case 'P' -> readPersonality(typeOf(nextByte()));
                case 'S' -> {}
                default -> throw unsupported("has an unknown augmentation");
            }
        }
        if (function < 0) {
            throw unsupported("gives functions by absolute address");
        }
        return new Encodings(function, handlers);
    }

    private void readPersonality(int type) {
        if (type >= 0 && explicit.containsKey((long) at)) {
            skip(headers.commands.types.width(type));
        } else if (type >= 0) {
            relocate(at, type, readPointer(type));
        }
    }

    private int typeOf(int encoding) {
        return encoding == DW_EH_PE_OMIT
                ? -1
                : switch (encoding & 0x7f) {
                    case DW_EH_PE_PCREL, DW_EH_PE_PCREL | 0x04, DW_EH_PE_PCREL | 0x0c -> MachOMachine.DELTA;
                    case DW_EH_PE_PCREL | 0x0b -> MachOMachine.DELTA_32;
                    default -> throw unsupported("has pointers that are not relative, or not of 4 or 8 bytes");
                };
    }

    private void readDescription() {
        Encodings encodings = byCommonRecord.get(record + Integer.BYTES - bytes.getInt(record + Integer.BYTES));
        if (encodings == null) {
            throw headers.error(Problem.Kind.MALFORMED_INPUT, section, record, "the frame description has no CIE");
        }
        int field = at;
        long address = readPointer(encodings.function());
        skip(headers.commands.types.width(encodings.function()));
        Relocation function = relocate(field, encodings.function(), address);
        if (function != null) {
            described =
                    functions.size() < described.length ? described : Arrays.copyOf(described, 4 * described.length);
            described[functions.size()] = address;
            functions.add(function);
        }
        if (encodings.handlers() >= 0) {
            skipNumber();
            relocate(at, encodings.handlers(), readPointer(encodings.handlers()));
        }
    }

    /** The address in the file that a pointer stands for. Apple's tools give it a pair of relocations. */
    private long readPointer(int type) {
        int field = at;
        skip(headers.commands.types.width(type));
        long distance = type == MachOMachine.DELTA ? bytes.getLong(field) : bytes.getInt(field);
        Relocation pair = explicit.isEmpty() ? null : explicit.remove((long) field);
        if (pair != null) {
            boolean isPair = pair.subtrahend() != Relocation.NO_SYMBOL;
            if (!isPair
                    || places.addressOf(pair.symbol()) == Places.NOWHERE
                    || places.addressOf(pair.subtrahend()) == Places.NOWHERE) {
                throw unsupported("points outside its object");
            }
            distance = places.addressOf(pair.symbol()) + pair.addend() - places.addressOf(pair.subtrahend());
        }
        return distance == 0 ? Places.NOWHERE : headers.addresses[section] + field + distance;
    }

    private @Nullable Relocation relocate(int field, int type, long address) {
        Relocation relocation = places.relocation(field, type, address);
        if (relocation != null) {
            relocations.add(relocation);
        }
        return relocation;
    }

    private int nextByte() {
        skip(1);
        return bytes.get(at - 1) & 0xff;
    }

    private void skipNumber() {
        while (nextByte() >= 0x80) {}
    }

    private void skip(int size) {
        if (size > end - at) {
            throw headers.error(
                    Problem.Kind.MALFORMED_INPUT, section, record, "the record is too short for its fields");
        }
        at += size;
    }

    private LinkException unsupported(String what) {
        return headers.error(Problem.Kind.UNSUPPORTED, section, record, "the record " + what);
    }
}
