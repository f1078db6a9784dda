package dev.tenon.cli;

import org.jspecify.annotations.Nullable;

/**
 * One argument that the compiler driver hands to the linker.
 *
 * @param language set if the word, taken as a file, is a source
 */
record Word(String text, @Nullable String language) {
    Word(String text) {
        this(text, null);
    }
}
