package dev.tenon.jitlink.indirect;

import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.Sections;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an object says of the definitions whose names do not identify them. It outlives the object's bytes. */
final class Outline {
    /** The functions and constants whose names have or may get numbers, by stem. */
    final Map<String, List<Definition>> code = new LinkedHashMap<>();

    /** The variables, by stem. */
    final Map<String, List<Definition>> variables = new LinkedHashMap<>();

    /** With LLVM {@code s.0} is the first field of {@code s}. With gcc it is a function's static. */
    final boolean isFromLlvm;

    final boolean hasSectionAnchors;

    private final Map<Integer, Definition> bySymbol = new HashMap<>();

    /** A function, a constant or a variable. */
    static final class Definition {
        final int symbol;
        final String name;
        final NumberedName numbered;
        final boolean isGlobal;
        final boolean isVariable;
        /** Those that refer to it. */
        final Set<Definition> users = new LinkedHashSet<>(0);

        /** Another name for the same place. */
        @Nullable
        Definition alias;

        /** Only of those whose names have or may get numbers, and of their users. */
        @Nullable
        Body body;

        Definition(int symbol, String name, boolean isGlobal, boolean isVariable) {
            this.symbol = symbol;
            this.name = name;
            this.isGlobal = isGlobal;
            this.isVariable = isVariable;
            numbered = NumberedName.of(name);
        }

        boolean mayBeRenumbered() {
            return numbered.isUnnamed() || numbered.isLocal();
        }

        Body body() {
            return Objects.requireNonNull(body);
        }
    }

    /**
     * A definition's contents, wherever they lie.
     *
     * @param exact a hash of its bytes, and of the names and literals that it refers to
     * @param unnumbered the same with stems for names
     * @param targets what it refers to in the object, in order
     * @param words what {@code unnumbered} is a hash of, a word for each byte or reference
     * @param places for each target, which of the words it is
     */
    @SuppressWarnings("ArrayRecordComponent") // Bodies are compared by their hashes.
    record Body(long exact, long unnumbered, List<Definition> targets, int[] words, List<Integer> places) {}

    Outline(ObjectFile object) {
        BodyReader reader = new BodyReader(object);
        boolean any = false;
        for (Definition definition : reader.definitions()) {
            // The name of a type's descriptor is in its bytes, and nothing writes to those.
            if (definition.isVariable && !definition.name.startsWith("??_R0")) {
                add(variables, definition);
                bySymbol.put(definition.symbol, definition);
                any |= definition.mayBeRenumbered();
            } else if (!definition.isVariable && definition.mayBeRenumbered() && !isFromC(definition)) {
                add(code, definition);
                any = true;
            }
        }
        isFromLlvm = any && isFromLlvm(object.sections());
        hasSectionAnchors = object.machine().hasSectionAnchors();
        if (any) {
            readBodies(reader);
        }
    }

    /** C has no numbers but those of statics and clones, and neither is ever behind a stub. */
    private static boolean isFromC(Definition definition) {
        return !definition.name.startsWith("_Z")
                && !definition.name.startsWith("_R")
                && !definition.name.startsWith("?");
    }

    private static void add(Map<String, List<Definition>> byStem, Definition definition) {
        // In C, a static and a global variable of one name have nothing to do with each other.
        String stem = (isFromC(definition) && !definition.isGlobal ? "static " : "") + definition.numbered.stem();
        byStem.putIfAbsent(stem, new ArrayList<>(1));
        Objects.requireNonNull(byStem.get(stem)).add(definition);
    }

    private void readBodies(BodyReader reader) {
        List<Definition> numbered = new ArrayList<>();
        for (List<Definition> namesakes : code.values()) {
            numbered.addAll(namesakes);
        }
        for (List<Definition> namesakes : variables.values()) {
            for (Definition variable : namesakes) {
                if (variable.mayBeRenumbered()) {
                    numbered.add(variable);
                }
            }
        }
        reader.findUsers();
        for (Definition definition : numbered) {
            reader.read(definition);
            for (Definition user : definition.users) {
                reader.read(user);
            }
        }
    }

    /** Null if the symbol is no variable of the object as it was read. */
    @Nullable
    Definition variable(int symbol) {
        return bySymbol.get(symbol);
    }

    private static boolean isFromLlvm(Sections sections) {
        for (int section = 1; section < sections.count(); section++) {
            String name = sections.name(section);
            if (name.equals(".llvm_addrsig") || name.contains("__text")) {
                return true;
            } else if (name.equals(".comment") && sections.hasContents(section)) {
                String producer = StandardCharsets.ISO_8859_1
                        .decode(sections.file(section).slice(sections.offset(section), (int) sections.size(section)))
                        .toString();
                return producer.contains("clang") || producer.contains("rustc");
            }
        }
        return false;
    }
}
