package dev.tenon.lto;

import dev.tenon.lto.Triple.ObjectFormat;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Sorts what modules ask of the linker into libraries and other options. */
final class LinkerRequests {
    private static final String DEFAULTLIB = "defaultlib:";

    private final List<String> libraries = new ArrayList<>();
    private final List<String> options = new ArrayList<>();

    List<String> libraries() {
        return List.copyOf(libraries);
    }

    List<String> options() {
        return List.copyOf(options);
    }

    void add(IrModule module) {
        ObjectFormat format = module.triple().format();
        BlockReader block = module.open(Block.METADATA);
        if (block != null) {
            add(new Metadata(block, module.budget()), format);
        }
        if (format == ObjectFormat.COFF) {
            options.addAll(CoffDirectives.ofDefinitions(module));
        }
    }

    private void add(Metadata metadata, ObjectFormat format) {
        List<List<String>> named = metadata.named("llvm.dependent-libraries");
        if (named != null) {
            for (List<String> library : named) {
                libraries.addAll(library);
            }
        }
        // A module that LLVM has upgraded has its options in both places.
        List<List<String>> groups = metadata.named("llvm.linker.options");
        for (List<String> group : groups == null ? metadata.moduleFlag("Linker Options") : groups) {
            switch (format) {
                case ELF -> addElf(group);
                case MACH_O -> addMachO(group);
                case COFF -> addCoff(group);
            }
        }
    }

    private void addElf(List<String> group) {
        for (int i = 0; i < group.size(); i += 2) {
            List<String> pair = group.subList(i, Math.min(i + 2, group.size()));
            if (pair.size() == 2 && pair.getFirst().equals("lib")) {
                libraries.add(pair.getLast());
            } else {
                options.addAll(pair);
            }
        }
    }

    private void addMachO(List<String> group) {
        for (Iterator<String> words = group.iterator(); words.hasNext(); ) {
            String word = words.next();
            if (word.equals("-l") && words.hasNext()) {
                libraries.add(words.next());
            } else if (word.startsWith("-l") && word.length() > 2) {
                libraries.add(word.substring(2));
            } else {
                options.add(word);
            }
        }
    }

    private void addCoff(List<String> group) {
        int nameStart = 1 + DEFAULTLIB.length();
        for (String word : CoffDirectives.split(String.join(" ", group))) {
            if ((word.startsWith("/") || word.startsWith("-"))
                    && word.length() > nameStart
                    && word.regionMatches(true, 1, DEFAULTLIB, 0, DEFAULTLIB.length())) {
                libraries.add(word.substring(nameStart));
            } else {
                options.add(word);
            }
        }
    }
}
