package dev.tenon.host.linux;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.Alignment;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The process's mappings at one moment. */
final class AddressSpace {
    /** Left free below the first thread's stack, which grows down. */
    private static final long STACK_ROOM = 96L << 20;

    private final List<Mapping> mappings = new ArrayList<>();

    private final String maps;
    private boolean hasExecutableStack;
    private int copiesOfCLibrary;

    /** The permissions are three letters at this place in the text. */
    private record Mapping(long start, long end, int permissions) {}

    AddressSpace(LinuxProcess process) {
        try (InputStream in = new FileInputStream(process.folder().concat("/maps"))) {
            maps = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            process.checkAlive();
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "cannot read " + e.getMessage(), e);
        }
        for (int line = 0, end; (end = maps.indexOf('\n', line)) > 0; line = end + 1) {
            int dash = maps.indexOf('-', line);
            int space = maps.indexOf(' ', dash);
            long start = Long.parseUnsignedLong(maps, line, dash, 16);
            long room = maps.startsWith("[stack]", end - "[stack]".length()) ? STACK_ROOM : 0;
            hasExecutableStack |= room != 0 && maps.charAt(space + 3) == 'x';
            int file = maps.charAt(space + 3) == 'x' ? maps.lastIndexOf('/', end) : -1;
            if (file > line && (maps.startsWith("/libc.so", file) || maps.startsWith("/libc-2.", file))) {
                copiesOfCLibrary++;
            }
            if (start >= 0) {
                long stop = Long.parseUnsignedLong(maps, dash + 1, space, 16);
                mappings.add(new Mapping(start - room, stop, space + 1));
            }
        }
    }

    /** The lowest address from {@code low} where this many bytes are free below {@code high}; or 0. */
    long findGap(long low, long high, long size, long alignment) {
        long candidate = Alignment.roundUp(low, alignment);
        for (Mapping mapping : mappings) {
            if (candidate + size <= mapping.start()) {
                return candidate + size <= high ? candidate : 0;
            }
            candidate = Math.max(candidate, Alignment.roundUp(mapping.end(), alignment));
        }
        return 0;
    }

    int copiesOfCLibrary() {
        return copiesOfCLibrary;
    }

    boolean hasExecutableStack() {
        return hasExecutableStack;
    }

    boolean isExecutable(long address) {
        return allows(address, 'x');
    }

    /** The access is 'r', 'w' or 'x'. */
    boolean allows(long address, char access) {
        for (Mapping mapping : mappings) {
            if (address >= mapping.start() && address < mapping.end()) {
                return maps.indexOf(access, mapping.permissions(), mapping.permissions() + 3) >= 0;
            }
        }
        return false;
    }
}
