package dev.tenon.plugins.c;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.GraphRelocation;
import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.GraphSymbol;
import dev.tenon.core.spi.LinkGraph;
import dev.tenon.core.spi.LinkListener;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the header's structs into memory that lasts for one callback. In each, the words come before the ints. */
@SuppressWarnings("EnumOrdinal") // The header's enumerators are in the order of the Java constants.
final class Answers {
    /** As {@code tenon_event_kind}. */
    enum EventKind {
        LINKED,
        INITIALIZED,
        FAILED,
        UNLOADED,
        CHECKED
    }

    private final Arena arena;
    private final Handles handles;
    /** By the handle of an object or a section. A plugin may well ask in each turn of a loop over the bytes. */
    private final Map<Long, Long> copies = new HashMap<>();

    Answers(Arena arena, Handles handles) {
        this.arena = arena;
        this.handles = handles;
    }

    long text(@Nullable String text) {
        return text == null ? 0 : arena.allocateFrom(text).address();
    }

    /** A {@code tenon_bytes}. */
    long bytes(byte[] bytes) {
        MemorySegment copy = arena.allocate(bytes.length, Long.BYTES); // Aligned for the headers of an object file.
        MemorySegment.copy(bytes, 0, copy, JAVA_BYTE, 0, bytes.length);
        return struct(words(copy.address(), bytes.length));
    }

    long file(long object) {
        GraphObject owner = handles.object(object);
        return copies.computeIfAbsent(object, _ -> bytes(owner.file()));
    }

    long contents(long section) {
        GraphSection owner = handles.section(section);
        return copies.computeIfAbsent(section, _ -> bytes(owner.contents()));
    }

    /** What was copied stays valid, and as it was. */
    GraphSection toChange(long section) {
        copies.remove(section);
        return handles.section(section);
    }

    /** A {@code tenon_graph_info}. */
    long describe(LinkGraph graph) {
        return struct(words(handles.of(graph.library()), text(graph.format())), graph.isTrial() ? 1 : 0);
    }

    /** A {@code tenon_section_info}. */
    long describe(GraphSection section) {
        long address = section.address().orElse(0);
        return struct(
                words(text(section.name()), section.size(), section.alignment(), address),
                section.index(),
                section.kind().ordinal(),
                section.isLive() ? 1 : 0);
    }

    /** A {@code tenon_symbol_info}. */
    long describe(GraphSymbol symbol) {
        int kind = switch (symbol.kind()) {
            case FUNCTION -> 1;
            case DATA -> 2;
            case THREAD_LOCAL -> 3;
            default -> 0;
        };
        long section = handles.of(symbol.section().orElse(null));
        long address = symbol.address().orElse(0);
        return struct(
                words(text(symbol.name()), section, symbol.offset(), symbol.size(), address),
                kind,
                symbol.isGlobal() ? 1 : 0);
    }

    /** A {@code tenon_relocation_info}. */
    long describe(GraphRelocation relocation) {
        long target = handles.of(relocation.target());
        return struct(words(text(relocation.type()), target, relocation.offset(), relocation.addend()));
    }

    /** A {@code tenon_event}. */
    long event(EventKind kind, LinkListener.Event event, @Nullable String failure) {
        long[] units = new long[event.units().size()];
        for (int i = 0; i < units.length; i++) {
            LinkListener.Entry unit = event.units().get(i);
            MemoryUse use = unit.memory();
            units[i] = struct(words(text(unit.name()), text(unit.reason()), use.code(), use.constants(), use.data()));
        }
        long nanoseconds = event.duration().toNanos();
        return struct(
                words(handles.of(event.library()), struct(units), units.length, nanoseconds, text(failure)),
                kind.ordinal());
    }

    private static long[] words(long... words) {
        return words;
    }

    private long struct(long[] words, int... ints) {
        MemorySegment struct = arena.allocate(JAVA_LONG, words.length + (ints.length + 1L) / 2);
        MemorySegment.copy(words, 0, struct, JAVA_LONG, 0, words.length);
        MemorySegment.copy(ints, 0, struct, JAVA_INT, (long) words.length * Long.BYTES, ints.length);
        return struct.address();
    }
}
