package dev.tenon.core.symbols;

import static dev.tenon.core.link.SymbolList.ALIGNMENT_SHIFT;
import static dev.tenon.core.link.SymbolList.BINDING;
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
import static dev.tenon.core.symbols.UnitEntries.DISCARDED;
import static dev.tenon.core.symbols.UnitEntries.WITHDRAWN;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.ObjectPlatform.Directives;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.support.Options;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which definition of each name wins in one library. Declaring a unit is one step of a native linker's walk
 * along its command line, so the winners do not depend on what is looked up first.
 */
public final class Resolver {
    private final Namespace library;
    private final SymbolTable table;
    private final Archives archives;
    private final Shadows shadows;
    private final FinalBindings finalBindings;
    private final Substitutes substitutes = new Substitutes();
    private final Interning interning;

    private final List<Problem> problems = new ArrayList<>();
    /** Names whose winner was withdrawn while there were other candidates. */
    private final BitSet orphans = new BitSet(0);

    private boolean orphansAreAllWeak = true;

    public Resolver(Namespace library, Archives archives) {
        this.library = library;
        this.table = library.table;
        this.archives = archives;
        shadows = new Shadows(library);
        finalBindings = new FinalBindings(library);
        interning = new Interning(library);
    }

    public Substitutes substitutes() {
        return substitutes;
    }

    public FinalBindings finalBindings() {
        return finalBindings;
    }

    /**
     * Enters a unit's names, and returns its conflicts. A definition in conflict has not won. If this throws, the unit can
     * still be withdrawn.
     *
     * @param asNeeded whether a shared library is dormant if nothing needs it yet
     * @param knownIds the numbers of the unit's names, as far as they were found while it was read ahead; or null
     */
    public List<Problem> declare(LinkUnit unit, boolean asNeeded, int @Nullable [] knownIds) {
        List<String> options = unit.definitions().linkerOptions();
        unit.directives =
                options.isEmpty() ? Directives.NONE : library.format.platform().directivesOf(options);
        return enter(unit, asNeeded, knownIds);
    }

    @SuppressWarnings("ReferenceEquality")
    private List<Problem> enter(LinkUnit unit, boolean asNeeded, int @Nullable [] knownIds) {
        problems.clear();
        synchronized (table) {
            int counted = 0;
            try {
                interning.makeEntries(unit, knownIds);
                if (unit.directives != Directives.NONE) {
                    library.demands.add(unit, unit.directives, problems);
                }
                unit.dormant = asNeeded && unit.isSharedLibrary() && !suppliesAnything(unit);
                BitSet renewed = table.reloaded.isEmpty() || unit.isSharedLibrary() ? null : Renewals.entriesOf(unit);
                Indirection stubs = unit.indirection();
                BitSet renumbered = stubs == null ? null : stubs.renumberedIn(unit);
                for (int entry = 0; entry < unit.ids.length; entry++) {
                    if (unit.dormant && unit.binding(entry) == REFERENCE) {
                        unit.flags[entry] |= WEAK_REFERENCE;
                    }
                    count(unit, entry, 1);
                    counted++;
                    if (renumbered != null && renumbered.get(entry)) {
                        takeOver(unit, entry);
                    } else if (unit.binding(entry) >= COMDAT) {
                        compete(unit, entry, renewed != null && renewed.get(entry));
                    }
                }
            } finally {
                dropUncounted(unit, counted);
            }
        }
        archives.noteReferences(unit);
        return List.copyOf(problems);
    }

    /** Takes out the entries that a declaration did not get to before it failed. */
    private void dropUncounted(LinkUnit unit, int counted) {
        for (int entry = counted; entry < unit.ids.length; entry++) {
            if (!unit.has(entry, WITHDRAWN)) {
                unit.flags[entry] |= WITHDRAWN;
                table.release(unit.ids[entry]);
            }
        }
    }

    /** Enters a stub unit, which takes these entries' names over from its body with no contest. */
    public void declareStubs(LinkUnit stubs, LinkUnit body, List<Integer> bodyEntries) {
        synchronized (table) {
            int counted = 0;
            try {
                interning.makeEntries(stubs, null);
                for (int entry = 0; entry < stubs.ids.length; entry++) {
                    int bodyEntry = bodyEntries.get(entry);
                    count(stubs, entry, 1);
                    counted++;
                    if (body.isCovered(bodyEntry)) {
                        shadows.putUnder(stubs, entry);
                        shadows.forget(body, bodyEntry);
                    } else {
                        table.setDefiner(stubs.ids[entry], stubs, entry);
                    }
                    body.flags[bodyEntry] |= UnitEntries.HAS_STUB;
                }
            } finally {
                dropUncounted(stubs, counted);
            }
        }
    }

    /** Lets a body's entry have its name back once the stub that holds it is withdrawn. */
    public void dropStub(LinkUnit body, int entry) {
        synchronized (table) {
            shadows.putUnder(body, entry);
            body.flags[entry] &= ~UnitEntries.HAS_STUB;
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
        // First, since it alone can fail.
        if ((unit.flags[entry] & SymbolList.SUBSTITUTE) != 0) {
            substitutes.count(unit, entry, change);
        }
        if (archives.isAskedBy(binding)) {
            table.add(id, SymbolTable.STRONG_REFERENCES, change);
        } else if (binding >= COMDAT) {
            table.add(id, SymbolTable.CANDIDATES, change);
        }
        if ((unit.flags[entry] & HIDDEN) != 0) {
            table.add(id, SymbolTable.HIDERS, change);
        }
    }

    /**
     * Gives a definition or a COMDAT its name, or lets it lose.
     *
     * @param renews whether it takes over from an older copy; see {@link Renewals}
     */
    private void compete(LinkUnit unit, int entry, boolean renews) {
        int id = unit.ids[entry];
        int comdat = unit.comdatOf(entry);
        Indirection stubs = unit.indirection();
        unit.flags[entry] &= ~DISCARDED;
        if (unit.binding(entry) == COMDAT) {
            LinkUnit owner = table.comdatOwner(id);
            if (owner != null && renews) {
                Renewals.retain(owner, id);
            }
            if (owner == null || renews || unit.supersedes(owner) || displacesComdat(unit, entry, owner)) {
                table.setComdatOwner(id, unit);
            } else {
                unit.flags[entry] |= DISCARDED;
            }
        } else if (comdat >= 0 && !unit.wins(comdat)) {
            unit.flags[entry] |= DISCARDED;
        } else if (stubs != null && unit.isFunction(entry) && stubs.stubOf(id) != null) {
            unit.flags[entry] |= UnitEntries.HAS_STUB;
        } else if (renews) {
            shadows.cover(id, unit);
            table.setDefiner(id, unit, entry);
            table.reloaded.clear(id);
            unit.flags[entry] |= UnitEntries.RENEWED;
        } else if (!takesItsPlaceInShadows(unit, entry)) {
            LinkUnit holder = table.definer(id);
            if (holder == null ? isFreeToDefine(unit, entry) : displaces(unit, entry, holder, table.definerEntry(id))) {
                if (holder != null
                        && unit.binding(entry) == COMMON
                        && holder.binding(table.definerEntry(id)) != COMMON) {
                    archives.noteTurnedCommon(id, holder);
                }
                table.setDefiner(id, unit, entry);
            }
            if (unit.binding(entry) == COMMON) {
                int alignment = Math.max(table.get(id, SymbolTable.COMMON_ALIGNMENT), alignmentOf(unit.flags[entry]));
                table.set(id, SymbolTable.COMMON_ALIGNMENT, alignment);
            }
        }
    }

    /** Gives a definition or a COMDAT its name with no contest. */
    private void takeOver(LinkUnit unit, int entry) {
        int id = unit.ids[entry];
        if (unit.binding(entry) == COMDAT || table.definer(id) == null) {
            compete(unit, entry, unit.binding(entry) == COMDAT);
        } else {
            shadows.cover(id, unit);
            table.setDefiner(id, unit, entry);
        }
    }

    /** Only a COMDAT that is named after one of its definitions can be chosen by its size. */
    private boolean displacesComdat(LinkUnit unit, int entry, LinkUnit owner) {
        int id = unit.ids[entry];
        boolean comparable = unit.sizes[entry] != 0 && table.definer(id) == owner;
        int held = comparable ? owner.comdatOf(table.definerEntry(id)) : -1;
        if (held < 0 || owner.sizes[held] == 0 || owner.sizes[held] == unit.sizes[entry]) {
            return false;
        }
        int ours = unit.flags[entry];
        int theirs = owner.flags[held];
        if (((ours | theirs) & SymbolList.SAME_SIZE) != 0) {
            if ((ours & theirs & SymbolList.SAME_SIZE) != 0) {
                problems.add(new Explainer(library).duplicate(unit, entry, owner));
            }
            return false;
        }
        if (((ours | theirs) & SymbolList.LARGEST) == 0 || unit.sizes[entry] < owner.sizes[held]) {
            return false;
        }
        if (owner.isLinked()) {
            problems.add(new Explainer(library).alreadyBound(unit.origin(), id, owner.name()));
            return false;
        }
        discardComdat(owner, held);
        return true;
    }

    private void discardComdat(LinkUnit owner, int comdat) {
        owner.flags[comdat] |= DISCARDED;
        for (int entry = comdat + 1; entry < owner.ids.length; entry++) {
            if (owner.comdatOf(entry) == comdat && owner.wins(entry)) {
                owner.flags[entry] |= DISCARDED;
                table.setDefiner(owner.ids[entry], null, 0);
            }
        }
    }

    /** Says whether a definition hides the name's holder or is hidden by it, so that the two do not compete. */
    private boolean takesItsPlaceInShadows(LinkUnit unit, int entry) {
        if (unit.indirection() == null && !library.settings.shadowing()) {
            return false;
        }
        int id = unit.ids[entry];
        LinkUnit holder = table.definer(id);
        if (holder == null) {
            if (!library.settings.shadowing() || unit.binding(entry) < COMMON || unit.isMember()) {
                return false;
            }
            shadows.forgetAnswers(id); // It hides what the name was imported from.
        } else if (unit.binding(entry) == START_STOP) {
            return false;
        } else if (shadows.hides(unit, entry, holder, table.definerEntry(id))) {
            shadows.cover(id, unit);
        } else if (shadows.isHiddenBy(unit, entry, holder, table.definerEntry(id))) {
            shadows.putUnder(unit, entry);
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
        Problem conflict = finalBindings.changedBy(unit, entry);
        if (conflict != null) {
            problems.add(conflict);
        }
        return conflict == null;
    }

    /** Whether a definition beats the one that holds its name. Reports a pair that cannot both be there. */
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
            problems.add(new Explainer(library).duplicate(unit, entry, holder));
        } else if (Math.min(binding, heldBinding) == WEAK && Math.max(binding, heldBinding) == COMMON) {
            beats = (binding == WEAK) == library.format.platform().weakBeatsCommon();
        } else if (binding == COMMON && heldBinding == COMMON) {
            boolean stricter = alignmentOf(unit.flags[entry]) > table.get(id, SymbolTable.COMMON_ALIGNMENT);
            beats = unit.sizes[entry] > holder.sizes[held] || (stricter && holder.isLinked());
        } else if (binding == START_STOP && heldBinding == START_STOP && holder.isLinked()) {
            if (table.get(id, SymbolTable.BOUND) > 0) {
                problems.add(new Explainer(library).alreadyBound(unit.origin(), id, holder.name()));
            } else {
                table.add(id, SymbolTable.SCATTERED, 1);
                unit.flags[entry] |= UnitEntries.LATE;
            }
        }
        if (beats && holder.isLinked() && !isUnusedInSharedLibrary(holder, id)) {
            // An explicit instantiation may follow the implicit one that is linked: they are the same thing.
            if ((holder.flags[held] & unit.flags[entry] & VAGUE) == 0) {
                problems.add(new Explainer(library).alreadyBound(unit.origin(), id, holder.name()));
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
    public List<Problem> redeclare(List<LinkUnit> units, List<Definitions> definitions) {
        List<Problem> conflicts = new ArrayList<>();
        synchronized (table) {
            for (LinkUnit unit : units) {
                withdraw(unit);
            }
            for (int i = 0; i < units.size(); i++) {
                units.get(i).redefine(definitions.get(i));
                conflicts.addAll(enter(units.get(i), false, null));
            }
            reelect();
        }
        return conflicts;
    }

    /** Takes a unit's names out. May be repeated. {@link #reelect} must follow before anything is resolved. */
    public void withdraw(LinkUnit unit) {
        synchronized (table) {
            withdrawDemands(unit);
            for (int entry = 0; entry < unit.ids.length; entry++) {
                withdraw(unit, entry);
            }
        }
    }

    /** Notes that a unit is being closed by the user, who may add an edited one in its place. */
    public void noteClosing(LinkUnit unit) {
        Renewals.noteClosing(unit);
    }

    /** The same as {@link #withdraw}, but for the inline definitions that linked units are still bound to. */
    public void withdrawUnshared(LinkUnit unit) {
        boolean[] kept = new boolean[unit.ids.length];
        for (int entry = 0; entry < kept.length; entry++) {
            if (unit.has(entry, VAGUE) && unit.holds(entry) && table.get(unit.ids[entry], SymbolTable.BOUND) > 0) {
                kept[entry] = true;
                kept[unit.comdatOf(entry) < 0 ? entry : unit.comdatOf(entry)] = true;
            }
        }
        synchronized (table) {
            withdrawDemands(unit);
            for (int entry = 0; entry < kept.length; entry++) {
                if (!kept[entry] && (unit.comdatOf(entry) < 0 || !kept[unit.comdatOf(entry)])) {
                    withdrawOne(unit, entry);
                }
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void withdrawDemands(LinkUnit unit) {
        if (unit.directives != Directives.NONE) {
            for (String exported : unit.directives.exports().keySet()) {
                library.found.remove(exported);
            }
            library.demands.remove(unit, unit.directives);
        }
    }

    /** Takes out one name of a unit whose memory stays. Code that is bound to it keeps it; nothing new gets it. */
    public void withdrawOne(LinkUnit unit, int entry) {
        synchronized (table) {
            forgetAnswers(unit, entry);
            withdraw(unit, entry);
        }
    }

    /** Makes lookups and new links ask again for a name, if this entry holds it. */
    public void forgetAnswers(LinkUnit unit, int entry) {
        if (unit.binding(entry) > COMDAT && unit.holds(entry)) {
            int id = unit.ids[entry];
            shadows.forgetAnswers(id, table.get(id, SymbolTable.BOUND) > 0 ? library.linkOrder.dependents() : Set.of());
        }
    }

    /** A body that does not succeed the current one after all gives it back its COMDATs. */
    private static @Nullable LinkUnit formerOwner(LinkUnit unit, int comdat) {
        Indirection stubs = unit.indirection();
        LinkUnit current = stubs == null ? unit : stubs.current(unit);
        for (int entry = 0; current != unit && !current.isClosed() && entry < current.ids.length; entry++) {
            if (current.ids[entry] == comdat && (current.flags[entry] & (BINDING | DISCARDED | WITHDRAWN)) == COMDAT) {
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
        boolean wasOrphan = orphans.get(id);
        // What needs memory comes first, so that a failure leaves the entry whole.
        if (won && table.get(id, SymbolTable.CANDIDATES) > 1) {
            orphans.set(id);
        }
        if (unit.has(entry, UnitEntries.RENEWED)) {
            table.reloaded.set(id); // The older copy comes back.
        }
        if (unit.isCovered(entry)) {
            shadows.forget(unit, entry);
        }
        unit.flags[entry] &= ~(UnitEntries.HAS_STUB | UnitEntries.RETAINED);
        count(unit, entry, -1);
        unit.flags[entry] |= WITHDRAWN;
        if (won && binding == COMDAT) {
            table.setComdatOwner(id, formerOwner(unit, id));
            won = table.comdatOwner(id) == null;
        } else if (won) {
            table.setDefiner(id, null, 0);
            won = !shadows.uncover(id);
        }
        boolean contested = table.get(id, SymbolTable.CANDIDATES) > 0;
        if (won && contested) {
            orphansAreAllWeak &= (binding == COMDAT && unit.sizes[entry] == 0) || binding == WEAK;
        } else if (!wasOrphan || !contested) {
            orphans.clear(id);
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
    public void reelect() {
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
            boolean inKeptComdat = unit.comdatOf(entry) >= 0 && unit.wins(unit.comdatOf(entry));
            boolean candidate = unit.binding(entry) >= COMDAT && !unit.wins(entry);
            if (candidate && (unit.flags[entry] & WITHDRAWN) == 0 && (inKeptComdat || orphans.get(unit.ids[entry]))) {
                compete(unit, entry, false);
                if (unit.wins(entry) && !unit.isSharedLibrary()) {
                    taken.add(unit.ids[entry]);
                }
            }
        }
        // Where a weak definition had won there is no stronger one, so the first that is found is the winner.
        if (orphansAreAllWeak) {
            for (int id : taken) {
                orphans.clear(id);
            }
        }
    }
}
