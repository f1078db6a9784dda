package dev.tenon.platform.macho.link;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Succession;
import dev.tenon.core.spi.Platform.PlatformUnit;
import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.SyntheticSections.Chunk;
import dev.tenon.platform.macho.read.MachOObject;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps apart the C++ types that are local to different files and have one name. Darwin compares the addresses of their
 * names, but libstdc++ compares the text. So the first such type in a session keeps its name, and the others get a
 * number.
 */
public final class LocalTypes {
    /** Any C++ runtime defines this. */
    private static final String CLASS_TYPE_INFO = "_ZTVN10__cxxabiv117__class_type_infoE";

    private final Map<String, SameNamed> byName = new HashMap<>();

    /** The versions of a replaceable unit share their types. An object that was merged may have several of one name. */
    private record Type(Object unit, int occurrence) {}

    private static final class SameNamed {
        final Map<Type, Claim> claims = new HashMap<>();
        int nextNumber;
    }

    /** A type's number, which lasts while some part's memory has the type. */
    private final class Claim implements Runnable {
        final String name;
        final Type type;
        final SameNamed namesakes;
        final int number;
        int parts;

        Claim(String name, Type type, SameNamed namesakes) {
            this.name = name;
            this.type = type;
            this.namesakes = namesakes;
            number = namesakes.nextNumber++;
        }

        @Override
        public void run() {
            synchronized (LocalTypes.this) {
                if (--parts == 0 && namesakes.claims.remove(type, this) && namesakes.claims.isEmpty()) {
                    byName.remove(name);
                }
            }
        }
    }

    void tellApart(PartLink link, Batch.Part part) {
        for (PlacedObject placed : link.objects) {
            List<Integer> symbols = ((MachOObject) placed.object).localTypeNames();
            if (!symbols.isEmpty() && !hasOwnCxxRuntime(part)) {
                tellApart(link, placed, symbols);
            }
        }
    }

    private void tellApart(PartLink link, PlacedObject placed, List<Integer> symbols) {
        Succession succession = placed.unit.succession();
        Object unit = succession == null ? placed.unit : succession.lineage();
        Map<String, Integer> seen = new HashMap<>();
        for (int symbol : symbols) {
            String name = textOf(placed, symbol);
            if (name != null) {
                int occurrence = seen.getOrDefault(name, 0);
                seen.put(name, occurrence + 1);
                Claim claim = claim(name, new Type(unit, occurrence));
                link.memory.closeWithLastUnit(claim);
                if (claim.number > 0) {
                    byte[] numbered = (name + '.' + claim.number + '\0').getBytes(StandardCharsets.UTF_8);
                    Chunk copy = link.synthetic.allocate(Pool.CONSTANTS, numbered.length);
                    copy.bytes().put(numbered);
                    placed.redirect(symbol, copy.address());
                }
            }
        }
    }

    private synchronized Claim claim(String name, Type type) {
        SameNamed namesakes = byName.computeIfAbsent(name, _ -> new SameNamed());
        Claim claim = namesakes.claims.computeIfAbsent(type, _ -> new Claim(name, type, namesakes));
        claim.parts++;
        return claim;
    }

    /** One that was compiled for Darwin compares addresses. */
    private static boolean hasOwnCxxRuntime(Batch.Part part) {
        Batch.Definition bound = part.bindingOf(CLASS_TYPE_INFO);
        return bound != null && ((PlatformUnit) bound.unit()).library().equals(part.library());
    }

    /** Null if the symbol is not linked, or is no string. */
    private static @Nullable String textOf(PlacedObject placed, int symbol) {
        int section = placed.symbols.section(symbol);
        long offset = placed.symbols.value(symbol);
        long size = placed.sections.size(section);
        if (!placed.isLive(section) || !placed.sections.hasContents(section) || offset < 0 || offset >= size) {
            return null;
        }
        ByteBuffer file = placed.sections.file(section);
        int start = placed.sections.offset(section) + (int) offset;
        int end = NameList.indexOf(file, start, placed.sections.offset(section) + (int) size, 0);
        return end < 0 ? null : NameList.decode(file, start, end - start);
    }
}
