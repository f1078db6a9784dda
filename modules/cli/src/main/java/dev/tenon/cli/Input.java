package dev.tenon.cli;

import dev.tenon.core.InputOption;
import java.util.ArrayList;
import java.util.List;

/** Something on a link line whose position matters. */
sealed interface Input {
    /** An object, archive, shared library or linker script. */
    record File(String path, List<InputOption> options) implements Input {}

    /** What follows {@code -l}. */
    record NamedLibrary(String name, List<InputOption> options) implements Input {}

    /** A file to compile, in a language as {@code -x} names it. */
    record Source(String path, String language, List<InputOption> options) implements Input {}

    /** {@code --defsym name=number}. */
    record Address(String name, long value) implements Input {}

    /** {@code --defsym name=target+offset}. */
    record Alias(String name, String target, long offset) implements Input {}

    default Input withoutOption(InputOption option) {
        if (this instanceof File(String path, List<InputOption> options)) {
            return new File(path, without(options, option));
        } else if (this instanceof NamedLibrary(String name, List<InputOption> options)) {
            return new NamedLibrary(name, without(options, option));
        }
        return this instanceof Source(String path, String language, List<InputOption> options)
                ? new Source(path, language, without(options, option))
                : this;
    }

    private static List<InputOption> without(List<InputOption> options, InputOption option) {
        List<InputOption> rest = new ArrayList<>(options);
        rest.remove(option);
        return rest;
    }
}
