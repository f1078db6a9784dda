package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.indirect.Outline.Body;
import dev.tenon.jitlink.indirect.Outline.Definition;
import dev.tenon.jitlink.machine.Encodings;
import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads an object's definitions in a form that does not change when others are added around them. */
final class BodyReader {
    /** Names that compilers make up for literals and tables. Those count as a part of whatever refers to them. */
    private static final List<String> MADE_UP =
            List.of(".L", "\1l", "\1L", "l_", "L_", "GCC_except_table", "switch.table.", ".refptr.");

    /** How far literals that lead to literals are followed. */
    private static final int DEPTH = 4;

    private static final int FIRST_REFERENCE_WORD = 256;

    private final ObjectFile object;
    private final Sections sections;
    private final Symbols symbols;
    private final Encodings encodings;
    private final Map<Integer, Definition> bySymbol = new LinkedHashMap<>();
    // By section, and then by offset.
    private final Map<Integer, NavigableMap<Long, Definition>> byPlace = new HashMap<>();
    private final Map<Integer, NavigableMap<Long, Reference>> references = new HashMap<>();
    private final Map<Integer, TreeSet<Long>> literalStarts = new HashMap<>();
    private final Map<String, Body> literals = new HashMap<>();

    /** A field, and the place that it leads to: in a definition, in a section, or else in another object. */
    private record Reference(int width, @Nullable Definition target, int section, long offset, int symbol) {}

    BodyReader(ObjectFile object) {
        this.object = object;
        sections = object.sections();
        symbols = object.table();
        encodings = object.machine().encodings();
        for (int symbol = 0; symbol < symbols.count(); symbol++) {
            int section = symbols.section(symbol);
            String name = isLoaded(section) && !symbols.isSection(symbol) ? nameOf(symbol) : "";
            boolean global = symbols.entryOf(symbol) >= 0;
            boolean variable = !name.isEmpty() && Variables.isWritable(sections, section);
            if (!ObjectIndex.isLabel(name) && (variable || !isMadeUp(name, global))) {
                Definition definition = new Definition(symbol, name, global, variable);
                bySymbol.put(symbol, definition);
                byPlace.putIfAbsent(section, new TreeMap<>());
                definition.alias = definitionsIn(section).putIfAbsent(symbols.value(symbol), definition);
            }
        }
    }

    private boolean isLoaded(int section) {
        return section > 0 && sections.role(section) != SectionRole.NONE && !sections.isUnwindData(section);
    }

    private String nameOf(int symbol) {
        int entry = symbols.entryOf(symbol);
        return entry < 0 ? symbols.name(symbol) : object.symbols().names().get(entry);
    }

    private static boolean isMadeUp(String name, boolean global) {
        for (String prefix : MADE_UP) {
            if (name.startsWith(prefix) && (!global || prefix.startsWith("."))) {
                return true;
            }
        }
        return false;
    }

    Iterable<Definition> definitions() {
        return bySymbol.values();
    }

    private NavigableMap<Long, Definition> definitionsIn(int section) {
        return byPlace.getOrDefault(section, new TreeMap<>());
    }

    /** Must come before {@link #read}. */
    void findUsers() {
        for (int section = 1; section < sections.count(); section++) {
            if (isLoaded(section) && sections.hasContents(section)) {
                references.put(section, referencesIn(section));
            }
        }
        for (Definition user : bySymbol.values()) {
            int section = symbols.section(user.symbol);
            long start = startOf(user);
            for (Reference reference : between(section, start, user.alias == null ? endOf(user) : start)
                    .values()) {
                Definition target = reference.target();
                if (target != null) {
                    target.users.add(user);
                } else if (references.containsKey(reference.section()) && hasReferences(reference)) {
                    for (Definition further : literal(reference, DEPTH).targets()) {
                        further.users.add(user);
                    }
                }
            }
        }
    }

    private boolean hasReferences(Reference literal) {
        return !between(literal.section(), literal.offset(), endOfLiteral(literal.section(), literal.offset()))
                .isEmpty();
    }

    private Map<Long, Reference> between(int section, long start, long end) {
        NavigableMap<Long, Reference> all = references.get(section);
        return all == null || start >= end ? Map.of() : all.subMap(start, end);
    }

    private NavigableMap<Long, Reference> referencesIn(int section) {
        NavigableMap<Long, Reference> found = new TreeMap<>();
        boolean code = sections.role(section) == SectionRole.CODE;
        ByteBuffer file = sections.file(section);
        int start = sections.offset(section);
        long size = sections.size(section);
        for (Relocation relocation : sections.relocations(section)) {
            int symbol = relocation.symbol();
            if (relocation.offset() >= 0 && relocation.offset() < size && symbol >= 0 && symbol < symbols.count()) {
                long addend = relocation.addend();
                if (code && object.relocationTypes().mayBranch(relocation.type())) {
                    addend += object.relocationTypes().bias()
                            + encodings.bytesAfter(file, start, start + (int) relocation.offset());
                }
                int width = Math.max(1, object.relocationTypes().width(relocation.type()));
                found.put(relocation.offset(), resolve(symbol, addend, width));
            }
        }
        // Within a section, an assembler settles distances itself.
        NavigableMap<Long, Definition> neighbours = definitionsIn(section);
        for (int at = 1; code && neighbours.size() > 1 && at <= size - Integer.BYTES; at++) {
            long place = (long) at + Integer.BYTES + file.getInt(start + at);
            if (place >= 0 && place < size && encodings.isDistance(file, start, start + at)) {
                Definition target = neighbours.get(place);
                if (target != null && !found.containsKey((long) at)) {
                    found.put((long) at, new Reference(Integer.BYTES, target, section, 0, target.symbol));
                }
            }
        }
        return found;
    }

    private Reference resolve(int symbol, long addend, int width) {
        int section = symbols.section(symbol);
        Definition named = bySymbol.get(symbol);
        if (named != null || !isLoaded(section)) {
            return new Reference(width, named, 0, addend, symbol);
        }
        long offset = Math.clamp(symbols.value(symbol) + addend, 0, sections.size(section));
        Map.Entry<Long, Definition> before = definitionsIn(section).floorEntry(offset);
        if (before != null && offset < endOf(before.getValue()) && (symbols.isSection(symbol) || isLabel(symbol))) {
            return new Reference(width, before.getValue(), section, offset - before.getKey(), symbol);
        }
        literalStarts.putIfAbsent(section, new TreeSet<>());
        Objects.requireNonNull(literalStarts.get(section)).add(offset);
        return new Reference(width, null, section, offset, symbol);
    }

    private boolean isLabel(int symbol) {
        return ObjectIndex.isLabel(nameOf(symbol)) || sections.role(symbols.section(symbol)) == SectionRole.CODE;
    }

    private long startOf(Definition definition) {
        return Math.clamp(symbols.value(definition.symbol), 0, sections.size(symbols.section(definition.symbol)));
    }

    /** Not every format has sizes, and none may reach into the next definition, or reading would be quadratic. */
    private long endOf(Definition definition) {
        int section = symbols.section(definition.symbol);
        long start = startOf(definition);
        Long next = definitionsIn(section).higherKey(start);
        long limit = next == null ? sections.size(section) : Math.min(next, sections.size(section));
        long size = symbols.size(definition.symbol);
        return size > 0 && size < limit - start ? start + size : limit;
    }

    private long endOfLiteral(int section, long start) {
        long end = sections.size(section);
        long width = sections.constantWidth(section);
        if (width > 0 && !sections.holdsStrings(section)) {
            return Math.min(end, start + width);
        }
        Long named = definitionsIn(section).higherKey(start);
        Long literal = literalStarts.getOrDefault(section, new TreeSet<>()).higher(start);
        return Math.min(Math.min(end, named == null ? end : named), literal == null ? end : literal);
    }

    private Body literal(Reference reference, int depth) {
        String key = reference.section() + " " + reference.offset() + " " + depth;
        Body body = literals.get(key);
        if (body == null) {
            long end = depth == 0 ? reference.offset() : endOfLiteral(reference.section(), reference.offset());
            Body all = read(reference.section(), reference.offset(), end, depth - 1);
            Set<Definition> targets = new LinkedHashSet<>(all.targets());
            body = new Body(all.exact(), all.unnumbered(), List.copyOf(targets), new int[0], List.of());
            literals.put(key, body);
        }
        return body;
    }

    void read(Definition definition) {
        if (definition.body == null) {
            definition.body = definition.alias != null && definition.alias.body != null
                    ? definition.alias.body
                    : read(symbols.section(definition.symbol), startOf(definition), endOf(definition), DEPTH);
        }
    }

    private Body read(int section, long start, long limit, int depth) {
        long end = sections.hasContents(section) ? endWithoutPadding(section, start, limit) : start;
        Map<Long, Reference> fields = between(section, start, end);
        int[] words = new int[(int) (end - start)];
        int count = 0;
        long exact = 0;
        long unnumbered = 0;
        List<Definition> targets = new ArrayList<>(0);
        List<Integer> places = new ArrayList<>(0);
        for (long at = start; at < end; count++) {
            Reference field = fields.isEmpty() ? null : fields.get(at);
            long named = field == null ? byteAt(section, at) & 0xff : field.offset();
            long stem = named;
            Definition target = field == null ? null : field.target();
            if (target != null) {
                named = Fingerprints.mix(named, NumberedName.withoutSuffixNumber(target.name));
                stem = Fingerprints.mix(stem, target.numbered.stem());
                targets.add(target);
                places.add(count);
            } else if (field != null && field.section() > 0) {
                Body literal = literal(field, depth);
                named = literal.exact();
                stem = literal.unnumbered();
                for (Definition further : literal.targets()) {
                    targets.add(further);
                    places.add(count);
                }
            } else if (field != null) {
                named = Fingerprints.mix(named, nameOf(field.symbol()));
                stem = named;
            }
            exact = Fingerprints.mix(exact, named);
            unnumbered = Fingerprints.mix(unnumbered, stem);
            words[count] = field == null ? (int) stem : Long.hashCode(stem) | FIRST_REFERENCE_WORD;
            at += field == null ? 1 : field.width();
        }
        return new Body(exact, unnumbered, targets, Arrays.copyOf(words, count), places);
    }

    private long endWithoutPadding(int section, long start, long limit) {
        int base = sections.offset(section);
        if (sections.role(section) == SectionRole.CODE) {
            return (long) encodings.endWithoutPadding(sections.file(section), base + (int) start, base + (int) limit)
                    - base;
        }
        long end = limit;
        while (end > start && byteAt(section, end - 1) == 0) {
            end--;
        }
        NavigableMap<Long, Reference> fields = references.get(section);
        Long lastField = fields == null ? null : fields.lowerKey(limit);
        return lastField == null ? end : Math.max(end, lastField + 1);
    }

    private byte byteAt(int section, long offset) {
        return sections.file(section).get(sections.offset(section) + (int) offset);
    }
}
