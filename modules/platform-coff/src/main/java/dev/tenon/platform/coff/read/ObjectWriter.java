package dev.tenon.platform.coff.read;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Makes the small objects that stand for inputs of other kinds. Each section is one word with one relocation. */
final class ObjectWriter {
    private static final int ALIGN_8 = 4 << Coff.SCN_ALIGN_SHIFT;

    private final List<Section> sections = new ArrayList<>();
    private final List<Symbol> symbols = new ArrayList<>();

    private record Section(String name, int flags, long word, int field, int type, int symbol) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Symbol(byte[] name, int section) {}

    /** Returns the section's number. */
    int section(String name, int flags, long word, int field, int type, int symbol) {
        sections.add(new Section(name, flags | ALIGN_8, word, field, type, symbol));
        return sections.size();
    }

    /** Adds a global symbol at the start of a section, or an undefined one for section 0. */
    void symbol(String name, int section) {
        symbols.add(new Symbol(name.getBytes(StandardCharsets.UTF_8), section));
    }

    ByteBuffer write() {
        int contents = Coff.HEADER_SIZE + sections.size() * Coff.SECTION_SIZE;
        int symbolTable = contents + sections.size() * (Long.BYTES + Coff.RELOCATION_SIZE);
        int strings = symbolTable + symbols.size() * Coff.SYMBOL_SIZE;
        int end = strings + Integer.BYTES;
        for (Symbol symbol : symbols) {
            end += symbol.name().length + 1;
        }
        ByteBuffer file = ByteBuffer.allocate(end).order(ByteOrder.LITTLE_ENDIAN);
        file.putShort((short) Coff.FILE_MACHINE_AMD64).putShort((short) sections.size());
        file.putInt(0).putInt(symbolTable).putInt(symbols.size()).putInt(0);
        for (Section section : sections) {
            file.put(file.position(), section.name().getBytes(StandardCharsets.US_ASCII));
            file.position(file.position() + 2 * Long.BYTES).putInt(Long.BYTES).putInt(contents);
            file.putInt(contents + Long.BYTES).putInt(0).putInt(1).putInt(section.flags());
            contents += Long.BYTES + Coff.RELOCATION_SIZE;
        }
        for (Section section : sections) {
            file.putLong(section.word())
                    .putInt(section.field())
                    .putInt(section.symbol())
                    .putShort((short) section.type());
        }
        int name = Integer.BYTES;
        for (Symbol symbol : symbols) {
            file.put(strings + name, symbol.name());
            file.putInt(0).putInt(name).putInt(0).putInt(symbol.section()).putShort((short) Coff.SYM_CLASS_EXTERNAL);
            name += symbol.name().length + 1;
        }
        return file.putInt(name).clear();
    }
}
