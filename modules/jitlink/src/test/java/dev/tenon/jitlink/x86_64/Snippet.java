package dev.tenon.jitlink.x86_64;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tenon.jitlink.machine.FarField;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** A few instructions, padded to {@link #SIZE} bytes, that refer to the symbols {@code data} and {@code near}. */
record Snippet(ByteBuffer code, List<Relocation> relocations) {
    static final int SIZE = 128;

    record Relocation(int offset, FarField.Kind kind, String symbol, long addend) {
        FarField against(long symbolAddress) {
            return new FarField(offset, kind, symbolAddress + addend);
        }
    }

    static List<Snippet> assemble(Toolchain tools, List<String> sources) throws IOException, InterruptedException {
        Files.write(
                tools.folder().resolve("snippets.s"),
                sources.stream()
                        .map(source -> source + "\n.balign " + SIZE + ", 0xcc")
                        .toList());
        tools.run("as", "snippets.s", "-o", "snippets.o");
        tools.run("objcopy", "-O", "binary", "-j", ".text", "snippets.o", "snippets.bin");
        ByteBuffer text = ByteBuffer.wrap(Files.readAllBytes(tools.folder().resolve("snippets.bin")));
        List<Snippet> snippets = new ArrayList<>();
        for (int i = 0; i < sources.size(); i++) {
            snippets.add(new Snippet(text.slice(i * SIZE, SIZE).asReadOnlyBuffer(), new ArrayList<>()));
        }
        for (String line : tools.run("readelf", "-rW", "snippets.o")) {
            if (line.contains("R_X86_64_")) {
                String[] columns = line.split(" +", -1); // offset, info, type, value, name, sign, addend
                int offset = Integer.parseInt(columns[0], 16);
                long addend = Long.parseLong(columns[5] + columns[6], 16);
                snippets.get(offset / SIZE)
                        .relocations
                        .add(new Relocation(offset % SIZE, kindOf(columns[2]), columns[4], addend));
            }
        }
        return snippets;
    }

    private static FarField.Kind kindOf(String type) {
        return switch (type) {
            case "R_X86_64_PC32", "R_X86_64_PLT32" -> FarField.Kind.PC_RELATIVE;
            case "R_X86_64_32" -> FarField.Kind.ABSOLUTE_UNSIGNED;
            case "R_X86_64_32S" -> FarField.Kind.ABSOLUTE_SIGNED;
            default -> throw new IllegalArgumentException(type);
        };
    }

    ByteBuffer copy() {
        return ByteBuffer.allocate(SIZE).order(LITTLE_ENDIAN).put(0, code, 0, SIZE);
    }

    List<FarField> fields(String symbol, long address) {
        return relocations.stream()
                .filter(relocation -> relocation.symbol.equals(symbol))
                .map(relocation -> relocation.against(address))
                .toList();
    }
}
