package dev.tenon.core.kernel;

import static dev.tenon.core.kernel.UnitEntries.DISCARDED;
import static dev.tenon.core.kernel.UnitEntries.WITHDRAWN;
import static dev.tenon.core.link.SymbolList.ALIGNMENT_SHIFT;
import static dev.tenon.core.link.SymbolList.COMDAT;
import static dev.tenon.core.link.SymbolList.COMMON;
import static dev.tenon.core.link.SymbolList.HIDDEN;
import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.SHARED;
import static dev.tenon.core.link.SymbolList.START_STOP;
import static dev.tenon.core.link.SymbolList.STRONG;
import static dev.tenon.core.link.SymbolList.VAGUE;
import static dev.tenon.core.link.SymbolList.WEAK;
import static dev.tenon.core.link.SymbolList.WEAK_REFERENCE;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which definition of each name wins in one library. Declaring a unit is one step of a native linker's walk
 * along its command line, so the winners do not depend on what is looked up first.
 */
final class Resolver {
    private final SessionLibrary library;
    private final SymbolTable table;
    /** From a name that is referred to, to the name that the reference goes to instead. */
    private final Map<Integer, String> wrapped = new HashMap<>();

    private final List<Problem> problems = new ArrayList<>();
    /** Names whose winner was withdrawn while there were other candidates. */
    private final Set<Integer> orphans = new HashSet<>();

    private boolean orphansAreAllWeak = true;

    Resolver(SessionLibrary library) {
        this.library = library;
        this.table = library.table;
        for (String name : library.settings.wrapped()) {
            wrapped.put(table.intern(name), "__wrap_" + name);
            wrapped.put(table.intern("__real_" + name), name);
        }
    }

    /**
     * Enters a unit's names, and returns its conflicts. A definition in conflict has not won.
     *
     * @param asNeeded whether a shared library is dormant if nothing needs it yet
     */
    List<Problem> declare(LinkUnit unit, boolean asNeeded) {
        synchronized (table) {
            copyEntries(unit, unit.definitions().symbols());
            library.demands.add(unit, problems);
            unit.dormant = asNeeded && unit.isSharedLibrary() && !suppliesAnything(unit);
            for (int entry = 0; entry < unit.ids.length; entry++) {
                if (unit.dormant && unit.binding(entry) == REFERENCE) {
                    unit.flags[entry] |= WEAK_REFERENCE;
                }
                count(unit, entry, 1);
                if (unit.binding(entry) >= COMDAT) {
                    compete(unit, entry);
                }
            }
        }
        library.archives.noteReferences(unit);
        List<Problem> found = List.copyOf(problems);
        problems.clear();
        return found;
    }

    /** Enters a front, which takes these names over from its body with no contest. */
    void declareFront(LinkUnit front, LinkUnit body, List<Integer> bodyEntries) {
        synchronized (table) {
            copyEntries(front, front.definitions().symbols());
            for (int entry = 0; entry < front.ids.length; entry++) {
                count(front, entry, 1);
                body.flags[bodyEntries.get(entry)] |= UnitEntries.BEHIND;
                if (body.isCovered(bodyEntries.get(entry))) {
                    library.shadows.forget(body, bodyEntries.get(entry));
                    library.shadows.putUnder(front, entry);
                } else {
                    table.setDefiner(front.ids[entry], front, entry);
                }
            }
        }
    }

    private void copyEntries(LinkUnit unit, SymbolList symbols) {
        int count = symbols.count();
        unit.ids = unit.foundIds == null ? table.intern(symbols.names()) : table.intern(symbols.names(), unit.foundIds);
        unit.foundIds = null;
        unit.flags = symbols.copyFlags();
        unit.sizes = symbols.sizes();
        int[] groups = null;
        for (int entry = 0; symbols.hasComdats() && entry < count; entry++) {
            if (symbols.comdat(entry) >= 0) {
                groups = groups == null ? new int[count] : groups;
                groups[entry] = symbols.comdat(entry) + 1;
            }
        }
        unit.groups = groups;
        if (!unit.directives.references().isEmpty()
                || !unit.directives.aliases().isEmpty()) {
            addReferences(unit, unit.directives.references(), unit.directives.aliases());
        }
        if (!wrapped.isEmpty() && !unit.isSharedLibrary()) {
            wrapReferences(unit);
        }
    }

    private void addReferences(LinkUnit unit, List<String> names, Map<String, String> aliases) {
        int entry = unit.ids.length;
        int count = entry + names.size() + 2 * aliases.size();
        unit.ids = Arrays.copyOf(unit.ids, count);
        unit.flags = Arrays.copyOf(unit.flags, count);
        unit.sizes = Arrays.copyOf(unit.sizes, count);
        unit.groups = unit.groups == null ? null : Arrays.copyOf(unit.groups, count);
        for (String name : names) {
            unit.flags[entry] = REFERENCE;
            unit.ids[entry++] = table.intern(name);
        }
        for (Map.Entry<String, String> alias : aliases.entrySet()) {
            unit.flags[entry] = WEAK_REFERENCE;
            unit.ids[entry++] = table.intern(alias.getKey());
            unit.flags[entry] = WEAK_REFERENCE | SymbolList.ALIAS;
            unit.ids[entry++] = table.intern(alias.getValue());
        }
    }

    private void wrapReferences(LinkUnit unit) {
        for (int entry = 0; entry < unit.ids.length; entry++) {
            String replacement = unit.binding(entry) < COMDAT ? wrapped.get(unit.ids[entry]) : null;
            if (replacement != null) {
                table.release(unit.ids[entry]);
                unit.ids[entry] = table.intern(replacement);
            }
        }
    }

    private boolean suppliesAnything(LinkUnit unit) {
        for (int entry = 0; entry < unit.ids.length; entry++) {
            int id = unit.ids[entry];
            LinkUnit definer = table.definer(id);
            boolean undefined = definer == null || definer.dormant;
            if (unit.binding(entry) >= SHARED && undefined && table.get(id, SymbolTable.STRONG_REFERENCES) > 0) {
                return true;
            }
        }
        return false;
    }

    private void count(LinkUnit unit, int entry, int change) {
        int id = unit.ids[entry];
        int binding = unit.binding(entry);
        if (library.archives.isAskedBy(binding)) {
            table.add(id, SymbolTable.STRONG_REFERENCES, change);
        } else if (binding >= COMDAT) {
            table.add(id, SymbolTable.CANDIDATES, change);
        }
        if ((unit.flags[entry] & HIDDEN) != 0) {
            table.add(id, SymbolTable.HIDERS, change);
        }
        if ((unit.flags[entry] & SymbolList.SUBSTITUTE) != 0) {
            library.substitutes.count(unit, entry, change);
        }
    }

    private void compete(LinkUnit unit, int entry) {
        int id = unit.ids[entry];
        int group = unit.groups == null ? -1 : unit.groups[entry] - 1;
        unit.flags[entry] &= ~DISCARDED;
        if (unit.binding(entry) == COMDAT) {
            LinkUnit owner = table.groupOwner(id);
            if (owner == null || unit.supersedes(owner) || displacesGroup(unit, entry, owner)) {
                table.setGroupOwner(id, unit);
            } else {
                unit.flags[entry] |= DISCARDED;
            }
        } else if (group >= 0 && !unit.wins(group)) {
            unit.flags[entry] |= DISCARDED;
        } else if (unit.fronts != null && unit.isFunction(entry) && unit.fronts.stubs.containsKey(id)) {
            unit.flags[entry] |= UnitEntries.BEHIND;
        } else if (!takesItsPlaceInShadows(unit, entry)) {
            LinkUnit holder = table.definer(id);
            if (holder == null ? isFreeToDefine(unit, entry) : displaces(unit, entry, holder, table.definerEntry(id))) {
                if (holder != null
                        && unit.binding(entry) == COMMON
                        && holder.binding(table.definerEntry(id)) != COMMON) {
                    library.archives.noteTurnedCommon(id, holder);
                }
                table.setDefiner(id, unit, entry);
            }
            if (unit.binding(entry) == COMMON) {
                int alignment = Math.max(table.get(id, SymbolTable.COMMON_ALIGNMENT), alignmentOf(unit.flags[entry]));
                table.set(id, SymbolTable.COMMON_ALIGNMENT, alignment);
            }
        }
    }

    /** Only a group that is named after one of its definitions can be chosen by its size. */
    private boolean displacesGroup(LinkUnit unit, int entry, LinkUnit owner) {
        int id = unit.ids[entry];
        boolean comparable = unit.sizes[entry] != 0 && owner.groups != null && table.definer(id) == owner;
        int held = comparable ? Objects.requireNonNull(owner.groups)[table.definerEntry(id)] - 1 : -1;
        if (held < 0 || owner.sizes[held] == 0 || owner.sizes[held] == unit.sizes[entry]) {
            return false;
        }
        int ours = unit.flags[entry];
        int theirs = owner.flags[held];
        if (((ours | theirs) & SymbolList.SAME_SIZE) != 0) {
            if ((ours & theirs & SymbolList.SAME_SIZE) != 0) {
                problems.add(library.explainer().duplicate(unit, entry, owner));
            }
            return false;
        }
        if (((ours | theirs) & SymbolList.LARGEST) == 0 || unit.sizes[entry] < owner.sizes[held]) {
            return false;
        }
        if (owner.isLinked()) {
            problems.add(library.explainer().alreadyBound(unit.origin(), id, owner.name()));
            return false;
        }
        discardGroup(owner, held);
        return true;
    }

    private void discardGroup(LinkUnit owner, int group) {
        owner.flags[group] |= DISCARDED;
        for (int entry = group + 1; owner.groups != null && entry < owner.ids.length; entry++) {
            if (owner.groups[entry] == group + 1 && owner.wins(entry)) {
                owner.flags[entry] |= DISCARDED;
                table.setDefiner(owner.ids[entry], null, 0);
            }
        }
    }

    private boolean takesItsPlaceInShadows(LinkUnit unit, int entry) {
        if (unit.fronts == null && !library.settings.shadowing()) {
            return false;
        }
        int id = unit.ids[entry];
        LinkUnit holder = table.definer(id);
        if (holder == null) {
            if (!library.settings.shadowing() || unit.binding(entry) < COMMON || unit.extraction != null) {
                return false;
            }
            library.shadows.forgetAnswers(id); // It hides what the name was imported from.
        } else if (unit.binding(entry) == START_STOP) {
            return false;
        } else if (library.shadows.hides(unit, entry, holder, table.definerEntry(id))) {
            library.shadows.cover(id, unit);
        } else if (library.shadows.isHiddenBy(unit, entry, holder, table.definerEntry(id))) {
            library.shadows.putUnder(unit, entry);
            return true;
        } else {
            return false;
        }
        table.setDefiner(id, unit, entry);
        if (unit.binding(entry) == COMMON) {
            table.set(id, SymbolTable.COMMON_ALIGNMENT, alignmentOf(unit.flags[entry]));
        }
        return true;
    }

    private static int alignmentOf(int flags) {
        return (flags >>> ALIGNMENT_SHIFT) & 63;
    }

    private boolean isFreeToDefine(LinkUnit unit, int entry) {
        Problem conflict = library.finalBindings.changedBy(unit, entry);
        if (conflict != null) {
            problems.add(conflict);
        }
        return conflict == null;
    }

    private boolean displaces(LinkUnit unit, int entry, LinkUnit holder, int held) {
        int id = unit.ids[entry];
        int binding = unit.binding(entry);
        int heldBinding = holder.binding(held);
        boolean beats = binding > heldBinding || (binding == SHARED && holder.dormant && !unit.dormant);
        if (unit.isSharedLibrary() != holder.isSharedLibrary() && table.isHidden(id)) {
            beats = holder.isSharedLibrary();
        } else if (binding == heldBinding
                && binding >= STRONG
                && !unit.input.options.has(Options.InputFlag.ALLOW_DUPLICATES)
                && holder != unit) {
            problems.add(library.explainer().duplicate(unit, entry, holder));
        } else if (Math.min(binding, heldBinding) == WEAK && Math.max(binding, heldBinding) == COMMON) {
            beats = (binding == WEAK) == library.format.platform().weakBeatsCommon();
        } else if (binding == COMMON && heldBinding == COMMON) {
            boolean stricter = alignmentOf(unit.flags[entry]) > table.get(id, SymbolTable.COMMON_ALIGNMENT);
            beats = unit.sizes[entry] > holder.sizes[held] || (stricter && holder.isLinked());
        } else if (binding == START_STOP && heldBinding == START_STOP && holder.isLinked()) {
            if (table.get(id, SymbolTable.BOUND) > 0) {
                problems.add(library.explainer().alreadyBound(unit.origin(), id, holder.name()));
            } else {
                table.add(id, SymbolTable.SCATTERED, 1);
                unit.flags[entry] |= UnitEntries.LATE;
            }
        }
        if (beats && holder.isLinked() && !isUnusedInSharedLibrary(holder, id)) {
            // An explicit instantiation may follow the implicit one that is linked: they are the same thing.
            if ((holder.flags[held] & unit.flags[entry] & VAGUE) == 0) {
                problems.add(library.explainer().alreadyBound(unit.origin(), id, holder.name()));
            }
            return false;
        }
        return beats && (!holder.isSharedLibrary() || isFreeToDefine(unit, entry));
    }

    private boolean isUnusedInSharedLibrary(LinkUnit holder, int id) {
        int flags = holder.flags[table.definerEntry(id)];
        boolean unbound = table.get(id, SymbolTable.BOUND) == 0 && (flags & SymbolList.INTERPOSABLE) == 0;
        return holder.isSharedLibrary() && (unbound || table.isHidden(id));
    }

    /** Gives units that are not linked other definitions, and returns the conflicts of those. */
    List<Problem> redeclare(List<LinkUnit> units, List<Definitions> definitions) {
        List<Problem> conflicts = new ArrayList<>();
        synchronized (table) {
            for (LinkUnit unit : units) {
                withdraw(unit);
            }
            for (int i = 0; i < units.size(); i++) {
                units.get(i).redefine(definitions.get(i));
                conflicts.addAll(declare(units.get(i), false));
            }
            reelect();
        }
        return conflicts;
    }

    /** Takes a unit's names out. {@link #reelect} must follow before anything is resolved. */
    void withdraw(LinkUnit unit) {
        synchronized (table) {
            library.demands.remove(unit);
            for (int entry = 0; entry < unit.ids.length; entry++) {
                withdraw(unit, entry);
            }
        }
    }

    /** Takes out the names of a closed unit, but for the shared definitions that linked units are still bound to. */
    void withdrawUnshared(LinkUnit unit) {
        boolean[] kept = new boolean[unit.ids.length];
        for (int entry = 0; entry < kept.length; entry++) {
            boolean vague = (unit.flags[entry] & VAGUE) != 0;
            if (vague && unit.holds(entry) && table.get(unit.ids[entry], SymbolTable.BOUND) > 0) {
                kept[entry] = true;
                if (unit.groups != null && unit.groups[entry] > 0) {
                    kept[unit.groups[entry] - 1] = true;
                }
            }
        }
        synchronized (table) {
            library.demands.remove(unit);
            for (int entry = 0; entry < kept.length; entry++) {
                boolean groupKept = unit.groups != null && unit.groups[entry] > 0 && kept[unit.groups[entry] - 1];
                if (!kept[entry] && !groupKept) {
                    withdraw(unit, entry);
                }
            }
        }
    }

    /** Takes out one name of a linked unit, which lookups may have found. */
    void withdrawOne(LinkUnit unit, int entry) {
        synchronized (table) {
            library.shadows.forgetAnswers(unit.ids[entry]);
            withdraw(unit, entry);
        }
    }

    /** A version that does not replace the current one after all gives it back its groups. */
    private static @Nullable LinkUnit formerOwner(LinkUnit unit, int group) {
        LinkUnit current = unit.fronts instanceof Replaceable replaceable ? replaceable.current() : unit;
        for (int entry = 0; current != unit && !current.closed && entry < current.ids.length; entry++) {
            if (current.ids[entry] == group
                    && (current.flags[entry] & (SymbolList.BINDING | DISCARDED | WITHDRAWN)) == COMDAT) {
                return current;
            }
        }
        return null;
    }

    private void withdraw(LinkUnit unit, int entry) {
        if ((unit.flags[entry] & WITHDRAWN) != 0) {
            return;
        }
        int id = unit.ids[entry];
        int binding = unit.binding(entry);
        boolean won = binding >= COMDAT && unit.holds(entry);
        if ((unit.flags[entry] & UnitEntries.COVERED) != 0) {
            library.shadows.forget(unit, entry);
        }
        unit.flags[entry] &= ~UnitEntries.BEHIND;
        count(unit, entry, -1);
        unit.flags[entry] |= WITHDRAWN;
        if (won && binding == COMDAT) {
            table.setGroupOwner(id, formerOwner(unit, id));
            won = table.groupOwner(id) == null;
        } else if (won) {
            table.setDefiner(id, null, 0);
            won = !library.shadows.uncover(id);
        }
        boolean contested = table.get(id, SymbolTable.CANDIDATES) > 0;
        if (won && contested) {
            orphans.add(id);
            orphansAreAllWeak &= (binding == COMDAT && unit.sizes[entry] == 0) || binding == WEAK;
        }
        if (binding == START_STOP && !contested) {
            table.set(id, SymbolTable.SCATTERED, 0);
        } else if (binding == START_STOP && (unit.flags[entry] & UnitEntries.LATE) != 0) {
            table.add(id, SymbolTable.SCATTERED, -1);
        } else if (binding == START_STOP && unit.isLinked()) {
            table.add(id, SymbolTable.SCATTERED, 1);
        }
        table.release(id);
    }

    /** Lets the units that are not linked compete again for the names whose winner was withdrawn. */
    void reelect() {
        if (orphans.isEmpty()) {
            return;
        }
        synchronized (table) {
            for (LinkUnit unit : library.units.pending) {
                reelect(unit);
                if (orphans.isEmpty()) {
                    break;
                }
            }
            // A shared library that is loaded still has the definitions that lost.
            for (LinkUnit unit : library.units.sharedLibraries) {
                reelect(unit);
            }
        }
        orphans.clear();
        orphansAreAllWeak = true;
        problems.clear();
    }

    private void reelect(LinkUnit unit) {
        List<Integer> taken = new ArrayList<>();
        for (int entry = 0; entry < unit.ids.length; entry++) {
            boolean inKeptGroup = unit.groups != null && unit.groups[entry] > 0 && unit.wins(unit.groups[entry] - 1);
            boolean candidate = unit.binding(entry) >= COMDAT && !unit.wins(entry);
            if (candidate
                    && (unit.flags[entry] & WITHDRAWN) == 0
                    && (inKeptGroup || orphans.contains(unit.ids[entry]))) {
                compete(unit, entry);
                if (unit.wins(entry) && !unit.isSharedLibrary()) {
                    taken.add(unit.ids[entry]);
                }
            }
        }
        // Where a weak definition had won there is no stronger one, so the first that is found is the winner.
        if (orphansAreAllWeak) {
            taken.forEach(orphans::remove);
        }
    }
}
