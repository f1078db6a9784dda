package dev.tenon.core.symbols;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Problem.Kind;
import dev.tenon.core.input.LibrarySearch;
import dev.tenon.core.link.CallingConvention;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.Origin;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Puts one library's problems with names into words. Nothing here runs until something has failed. */
public final class Explainer {
    /** A search for near misses reads every name, so a flood of errors gets only this many. */
    private static final int MAX_SEARCHES = 20;

    private static final int MAX_CHAIN = 4;

    private final Namespace library;
    private final SymbolTable table;
    private @Nullable Map<Integer, LinkUnit> firstReferrers;
    private int searches;

    public Explainer(Namespace library) {
        this.library = library;
        this.table = library.table;
    }

    private String quoted(String name) {
        return "'" + library.session.host.demangle(name) + "'";
    }

    Problem duplicate(LinkUnit unit, int entry, LinkUnit holder) {
        String name = unit.nameOf(entry);
        List<String> notes = new ArrayList<>();
        Problem.Place first = holder.isLinked()
                ? holder.origin().place()
                : holder.definitions().placeOf(table.definerEntry(unit.ids[entry]), holder.origin());
        notes.add("first defined in " + first);
        if (holder.standsFor() != null && Objects.equals(holder.standsFor(), unit.indirection())) {
            notes.add("it was a function, and a later version cannot make it a variable");
        }
        addReasons(unit, notes);
        if (holder.isMember() && holder.isLinked()) {
            notes.add("hint: a member that has been linked stays until " + holder.input + " is closed");
        } else {
            addReasons(holder, notes);
        }
        Problem.Place place = unit.definitions().placeOf(entry, unit.origin());
        return new Problem(Kind.DUPLICATE_SYMBOL, place, name, "duplicate symbol " + quoted(name), notes);
    }

    public Problem alreadyBound(Origin newcomer, int id, String boundTo) {
        String name = table.names.get(id);
        for (LinkUnit unit : library.units.all) {
            for (int entry = 0; unit.isLinked() && !unit.isClosed() && entry < unit.ids.length; entry++) {
                if (unit.ids[entry] == id && unit.refers(entry)) {
                    return alreadyBound(newcomer, name, boundTo + " for " + unit.name());
                }
            }
        }
        return alreadyBound(newcomer, name, boundTo);
    }

    Problem alreadyBound(Origin newcomer, String name, String boundTo) {
        return newcomer.problem(
                Kind.ALREADY_BOUND,
                name,
                "would change " + quoted(name) + ", which is already linked to " + boundTo,
                "hint: add every input before the first lookup, and look up an archive's names together");
    }

    public Problem scattered(LinkUnit referrer, int id, LinkUnit definer) {
        String name = table.names.get(id);
        return referrer.origin()
                .problem(
                        Kind.ALREADY_BOUND,
                        name,
                        quoted(name) + " bounds a section whose pieces were added or closed after " + definer.name()
                                + " was linked, so they are not side by side",
                        "hint: add every object with that section before the first lookup");
    }

    public Problem crossing(LinkUnit referrer, int entry, String source, CallingConvention callee) {
        String name = referrer.nameOf(entry);
        return referrer.origin()
                .problem(
                        Kind.UNSUPPORTED,
                        name,
                        "uses the " + library.format.convention().name() + " calling convention, but the function "
                                + quoted(name) + " from " + source + " uses the " + callee.name(),
                        "hint: define it as a pointer from this library's upcall method");
    }

    public LinkException staleIndex(int id) {
        String name = table.names.get(id);
        Origin archive = archivesOf(library).firstOffering(id);
        String message = "its index lists " + quoted(name) + " for a member that does not define it";
        return new LinkException(
                List.of(archive.problem(Kind.MALFORMED_INPUT, name, message, "hint: run ranlib on it")), null);
    }

    public LinkException refusal(LinkUnit unit, String name, String reason) {
        return new LinkException(
                List.of(unit.origin().problem(Kind.UNSUPPORTED, name, quoted(name) + " " + reason)), null);
    }

    /** For a function that a Java method is to call. Needs the link lock. */
    public Problem missing(Prototype prototype) {
        String name = prototype.function();
        List<String> notes = new ArrayList<>();
        int id = table.names.find(name);
        if (table.has(id) && table.isHidden(id)) {
            notes.add("hint: " + definerName(library, id) + " defines it, but hidden");
        }
        if (searches++ < MAX_SEARCHES) {
            addNearMisses(library, name, notes);
        }
        String message = "library " + library + " has no function " + quoted(name) + " for " + prototype.method();
        return new Problem(Kind.UNDEFINED_SYMBOL, Origin.NONE.place(), name, message, notes);
    }

    public Problem undefined(LinkUnit referrer, int entry, List<Problem.Place> uses, int useCount) {
        String name = referrer.nameOf(entry);
        int id = referrer.ids[entry];
        List<String> notes = new ArrayList<>();
        for (Problem.Place use : uses.subList(1, uses.size())) {
            notes.add("also referenced by " + use);
        }
        if (useCount > uses.size()) {
            notes.add("and " + (useCount - uses.size()) + " more times");
        }
        addReasons(referrer, notes);
        if (searches++ < MAX_SEARCHES) {
            addNearMisses(name, id, notes);
            addMissingLibraries(referrer, notes);
        }
        String what = table.isHidden(id) ? "undefined hidden symbol " : "undefined symbol ";
        return new Problem(Kind.UNDEFINED_SYMBOL, uses.getFirst(), name, what + quoted(name), notes);
    }

    /** Why a member is in the library; empty for any other unit. */
    public String reasonFor(LinkUnit unit) {
        Extraction extraction = unit.extraction();
        if (extraction == null) {
            return "";
        }
        LinkUnit referrer = referrerOf(unit);
        return quoted(table.names.get(extraction.wantedId))
                + (referrer == null ? ", wanted from outside the library" : ", referenced by " + referrer.name());
    }

    private void addReasons(LinkUnit unit, List<String> notes) {
        LinkUnit member = unit;
        for (int depth = 0; depth < MAX_CHAIN && member != null && member.isMember(); depth++) {
            notes.add(member.name() + " was pulled in for " + reasonFor(member));
            member = referrerOf(member);
        }
    }

    private @Nullable LinkUnit referrerOf(LinkUnit member) {
        if (firstReferrers == null) {
            firstReferrers = new HashMap<>();
            for (LinkUnit unit : library.units.all) {
                for (int entry = 0; !unit.isClosed() && entry < unit.ids.length; entry++) {
                    if (unit.binding(entry) == SymbolList.REFERENCE || unit.binding(entry) == SymbolList.COMMON) {
                        firstReferrers.putIfAbsent(unit.ids[entry], unit);
                    }
                }
            }
        }
        LinkUnit referrer = firstReferrers.get(Objects.requireNonNull(member.extraction()).wantedId);
        return referrer != null && referrer.serial < member.serial ? referrer : null;
    }

    private void addMissingLibraries(LinkUnit referrer, List<String> notes) {
        boolean passedOver =
                library.format.hasPlatform() && library.format.platform().toleratesMissingDependents();
        for (String name : passedOver ? referrer.definitions().dependentLibraries() : List.<String>of()) {
            if (!library.format.platform().namesRuntime(name)
                    && library.settings.dependentLibraries() == null
                    && new LibrarySearch(library.format).findDependentLibrary(referrer.origin(), name, false) == null) {
                notes.add("hint: " + referrer.name() + " asks for the library '" + name + "', which was not found");
            }
        }
    }

    private void addNearMisses(String name, int id, List<String> notes) {
        LinkUnit own = table.definer(id);
        if (own != null) {
            notes.add(
                    own.isSharedLibrary()
                            ? "hint: " + own.name() + " has it, but a hidden reference needs a definition in an object"
                            : "hint: " + own.name() + " defines it in a section that was not linked");
        }
        addNearMisses(library, name, notes);
        for (LinkOrder.Entry other : library.linkOrder.entries()) {
            if (other.local() != null && !other.isGone()) {
                addNearMisses(other.local(), name, notes);
            }
        }
        String option = library.format.hasPlatform() ? library.format.runtime().optionSupplying(name) : null;
        if (library.settings.runtime() == RuntimeUse.NONE) {
            notes.add("library " + library.name() + " does not search the C runtime");
        } else if (option != null && !table.isHidden(id)) {
            notes.add("hint: add " + option);
        } else if (library.format.hasPlatform()) {
            String reason = library.format.runtime().whyMissing(name);
            if (reason != null) {
                notes.add(reason);
            }
        }
    }

    private void addNearMisses(Namespace searched, String name, List<String> notes) {
        SymbolTable theirs = searched.table;
        int same = theirs.names.find(name);
        if (searched != library && theirs.has(same) && theirs.isHidden(same)) {
            notes.add("hint: " + definerName(searched, same) + " defines it, but hidden within library " + searched);
        }
        for (LinkUnit unit : searched.units.pending) {
            if (unit.definitions().definesLocally(name)) {
                notes.add("hint: " + unit.name() + " defines it, but "
                        + (unit.isSharedLibrary() ? "hidden or local" : "as a local (static) symbol"));
                break;
            }
        }
        Map<String, String> marks =
                searched.format.hasPlatform() ? searched.format.platform().marksOfUnlistedMembers() : Map.of();
        for (Map.Entry<String, String> mark : marks.entrySet()) {
            int id = theirs.names.find(mark.getKey());
            if (theirs.has(id)) {
                notes.add("hint: members of " + definerName(searched, id) + " " + mark.getValue());
            }
        }
        String wanted = withoutParameters(name);
        String last = wanted.substring(wanted.lastIndexOf(':') + 1);
        for (int other = 0; other < theirs.limit(); other++) {
            String candidate = theirs.has(other) ? theirs.names.get(other) : name;
            // Demangling is slow, and a mangled name spells out its last part.
            if (!candidate.equals(name)
                    && candidate.contains(last)
                    && withoutParameters(candidate).equals(wanted)) {
                String advice = candidate.equals(wanted)
                        ? "; declare it extern \"C\""
                        : name.equals(wanted) ? "; define it extern \"C\"" : ", with other parameters";
                notes.add("hint: " + definerName(searched, other) + " defines " + quoted(candidate) + advice);
                return;
            }
        }
    }

    /** The qualified name of a C++ function, which outside any namespace is its name in C; any other name as it is. */
    private String withoutParameters(String name) {
        String shown = library.session.host.demangle(name);
        return shown.indexOf('(') > 0 ? shown.substring(0, shown.indexOf('(')) : shown;
    }

    /** The unit that defines a name, or else the archive that offers it. */
    public static String definerName(Namespace library, int id) {
        LinkUnit definer = library.table.definer(id);
        return definer != null
                ? definer.name()
                : archivesOf(library).firstOffering(id).toString();
    }

    private static Archives archivesOf(Namespace library) {
        return Objects.requireNonNull(library.attached(Archives.class));
    }
}
