package dev.tenon.lto;

import java.util.ArrayList;
import java.util.List;

/** Finds the sections that assembly switches to, as {@code .init_array} for a constructor. Macros are not expanded. */
final class AssemblySections {
    private static final List<String> DIRECTIVES = List.of(".section", ".pushsection");

    private AssemblySections() {}

    /** @param withSegment whether a name is followed by more that belongs to it, as Mach-O's are */
    static List<String> in(String assembly, boolean withSegment) {
        List<String> sections = new ArrayList<>();
        for (String line : assembly.split("[\n;]", -1)) {
            String[] words = line.strip().split("\\s+", 2);
            if (words.length == 2 && DIRECTIVES.contains(words[0])) {
                String name = withSegment ? words[1] : words[1].split(",", -1)[0];
                sections.add(name.replace("\"", "").replaceAll("\\s", ""));
            }
        }
        return sections;
    }
}
