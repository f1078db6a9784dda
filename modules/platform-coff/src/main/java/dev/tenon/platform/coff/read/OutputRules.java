package dev.tenon.platform.coff.read;

import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections.Placement;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Which output each section goes into, and with what protection, after {@code /MERGE} and {@code /SECTION}. */
public final class OutputRules {
    static final OutputRules NONE = new OutputRules(List.of());

    private final TreeMap<String, String> merges = new TreeMap<>();
    private final Map<String, String> protections = new HashMap<>();

    public OutputRules(Collection<LinkerOptions> all) {
        for (LinkerOptions directives : all) {
            merges.putAll(directives.merges);
            protections.putAll(directives.protections);
        }
    }

    public boolean isEmpty() {
        return merges.isEmpty() && protections.isEmpty();
    }

    /** The C runtime's tables and the thread-locals are found wherever they lie, so those stay apart. */
    private String targetOf(String output) {
        String target = output;
        for (int steps = 0; steps < merges.size() && merges.containsKey(target) && !isKeptApart(output); steps++) {
            target = merges.getOrDefault(target, target);
        }
        return target;
    }

    private static boolean isKeptApart(String output) {
        return output.equals(SectionRoles.CRT)
                || output.equals(SectionRoles.THREAD_LOCALS)
                || output.equals(SectionRoles.CONSTRUCTORS)
                || output.equals(SectionRoles.DESTRUCTORS);
    }

    /** A section gets the protection of the standard output that it is merged into. */
    private int flagsIn(String output, int own) {
        String target = targetOf(output);
        SectionRole standard = target.equals(output) ? null : SectionRoles.standardRole(target);
        int flags = standard == null
                ? own
                : standard == SectionRole.CODE
                        ? Coff.SCN_MEM_EXECUTE
                        : standard == SectionRole.DATA ? Coff.SCN_MEM_WRITE : 0;
        String letters = protections.get(target);
        if (letters == null || (letters.indexOf('E') < 0 && letters.indexOf('R') < 0 && letters.indexOf('W') < 0)) {
            return flags;
        }
        return (letters.indexOf('E') < 0 ? 0 : Coff.SCN_MEM_EXECUTE)
                | (letters.indexOf('W') < 0 ? 0 : Coff.SCN_MEM_WRITE);
    }

    SectionRole roleOf(CoffSections sections, int section, SectionRole own) {
        String output = SectionRoles.outputOf(sections.name(section));
        int flags = flagsIn(output, sections.flags(section));
        sections.checkProtection(section, flags);
        if (own.joinsOutputSection() || sections.isUnwindTable(section)) {
            return own;
        }
        // Only an output section is cleared whatever its protection.
        boolean clearedCode = !sections.hasContents(section) && (flags & Coff.SCN_MEM_EXECUTE) != 0;
        return SectionRoles.standardRole(targetOf(output)) == null || clearedCode
                ? SectionRole.ENUMERATED
                : CoffSections.memoryOf(flags, sections.hasContents(section));
    }

    /** What is merged into an output comes after that output's own sections. */
    Placement gatheringOf(String name, int ownFlags, SectionRole role) {
        String output = SectionRoles.outputOf(name);
        String target = targetOf(output);
        int priority = target.equals(output) ? 0 : 1 + merges.headMap(output).size();
        SectionRole memory = role.runsAtStartOrExit()
                ? SectionRole.CONSTANTS
                : CoffSections.memoryOf(flagsIn(output, ownFlags), true);
        return new Placement(Declarations.hasBounds(output) ? output : target, priority, name, memory, false);
    }
}
