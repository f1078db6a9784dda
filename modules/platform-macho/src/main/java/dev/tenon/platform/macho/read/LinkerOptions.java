package dev.tenon.platform.macho.read;

import java.util.ArrayList;
import java.util.List;

/** Sorts what an object or a module asks of the linker into libraries and the rest. */
record LinkerOptions(List<String> libraries, List<String> others) {
    private static final LinkerOptions NONE = new LinkerOptions(List.of(), List.of());

    /** A framework is a file in a folder of its own. */
    static LinkerOptions parse(List<String> words) {
        if (words.isEmpty()) {
            return NONE;
        }

        List<String> libraries = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            if (word.equals("-framework") && i + 1 < words.size()) {
                String name = words.get(++i);
                libraries.add(name + ".framework/" + name);
            } else if (word.equals("-l") && i + 1 < words.size()) {
                libraries.add(words.get(++i));
            } else if (word.startsWith("-l") && word.length() > 2) {
                libraries.add(word.substring(2));
            } else {
                others.add(word);
            }
        }

        return new LinkerOptions(List.copyOf(libraries), List.copyOf(others));
    }
}
