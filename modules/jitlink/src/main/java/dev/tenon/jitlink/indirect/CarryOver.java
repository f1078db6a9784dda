package dev.tenon.jitlink.indirect;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.indirect.Fingerprints.Print;
import dev.tenon.jitlink.indirect.Outline.Definition;
import dev.tenon.jitlink.indirect.Variables.Found;
import dev.tenon.jitlink.indirect.Version.Variable;
import dev.tenon.jitlink.layout.LentThreadLocal;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Points a new version at the variables that it takes over. None is copied, since old code may be writing to it, and
 * anything may hold its address.
 */
final class CarryOver {
    /** Says, for each thread, that the unit's thread-locals have been constructed. */
    private static final String THREAD_LOCALS_GUARD = "static __tls_guard";

    private final Version version;
    private final ObjectIndex index;
    private final PlacedObject placed;
    private final Succession succession;
    private final List<Found> found;
    // By symbol.
    private final Map<Integer, Print> prints = new HashMap<>();
    private final Map<Integer, Variable> kept = new HashMap<>();

    private final List<Problem> problems = new ArrayList<>();
    private final Set<String> refusedStems = new HashSet<>(0);

    CarryOver(Version version, ObjectIndex index, Succession succession) {
        this.version = version;
        this.index = index;
        this.placed = index.placed;
        this.succession = succession;
        found = Variables.of(index);
        Fingerprints fingerprints = new Fingerprints(index, succession.switchesOwnCalls());
        for (Found variable : found) {
            if (variable.isConstant()) {
                prints.put(variable.symbol(), fingerprints.of(variable.section(), variable.offset(), variable.size()));
            }
        }
        version.startFunctions = SkippedInitializers.namedIn(index);
        if (succession.predecessor() instanceof Version before
                && succession.renumbering() instanceof Counterparts counterparts) {
            inherit(before, counterparts);
        }
        if (!problems.isEmpty()) {
            throw new LinkException(problems, null);
        }
    }

    private void inherit(Version before, Counterparts counterparts) {
        for (Found variable : found) {
            Variable old = counterpartOf(variable, before, counterparts);
            if (old != null && isTakenOver(variable, old)) {
                kept.put(variable.symbol(), old);
                borrow(variable.symbol(), old, 0);
            }
        }
        refuseRenumberedInOthers(counterparts);
        Map<Integer, List<Found>> bySection = new HashMap<>();
        List<Found> added = new ArrayList<>();
        for (Found variable : found) {
            if (variable.section() > 0 && !variable.isConstant()) {
                bySection.putIfAbsent(variable.section(), new ArrayList<>());
                Objects.requireNonNull(bySection.get(variable.section())).add(variable);
                if (!kept.containsKey(variable.symbol())) {
                    added.add(variable);
                }
            }
        }
        BitSet reachedAsWhole = sectionsReachedAsWhole();
        for (Map.Entry<Integer, List<Found>> section : bySection.entrySet()) {
            inheritSection(section.getKey(), section.getValue(), reachedAsWhole.get(section.getKey()));
        }
        if (succession.keepsData() && problems.isEmpty()) {
            refuseWhatStaysUnconstructed(before, added);
        }
        if (succession.keepsData() && before.started) {
            skipInitializers(before);
        }
    }

    private @Nullable Variable counterpartOf(Found variable, Version before, Counterparts counterparts) {
        Definition numbered = numbered(variable);
        if (numbered == null) {
            return counterparts.changed().contains(variable.name()) ? null : before.byName.get(keyOf(variable));
        } else if (!counterparts.isAmbiguous(numbered)) {
            return before.byDefinition.get(counterparts.partnerOf(numbered));
        }
        int entry = placed.entryOf(variable.symbol());
        boolean matters = succession.keepsData() || (entry >= 0 && succession.isUsedByOthers(entry));
        if (matters && refusedStems.add(numbered.numbered.stem())) {
            refuse(
                    variable,
                    "is the name of several statics, which cannot be told apart",
                    counterparts.isHidden(numbered)
                            ? "hint: compile every version with -fdata-sections"
                            : "hint: give them different names");
        }
        return null;
    }

    /** Null if its name alone identifies it. */
    private @Nullable Definition numbered(Found variable) {
        Definition definition = version.outline.variable(variable.symbol());
        return definition != null && (!definition.isGlobal || definition.mayBeRenumbered()) ? definition : null;
    }

    private String keyOf(Found variable) {
        return placed.isGlobal(variable.symbol()) ? variable.name() : "static " + variable.name();
    }

    /** The static of an inline function may lie in another unit, and the link knows it there by its name alone. */
    private void refuseRenumberedInOthers(Counterparts counterparts) {
        for (List<Definition> namesakes : version.outline.variables.values()) {
            for (Definition variable : namesakes) {
                int entry = placed.entryOf(variable.symbol);
                if (entry >= 0
                        && !placed.unit.wins(entry)
                        && variable.mayBeRenumbered()
                        && (counterparts.isAmbiguous(variable) || counterparts.hasTradedNames(variable))
                        && refusedStems.add(variable.numbered.stem())) {
                    String message = "'" + succession.readable(variable.name)
                            + "' lies in another unit, and the compiler may have given its number to another static";
                    problems.add(placed.unit.origin().problem(Problem.Kind.ALREADY_BOUND, variable.name, message));
                }
            }
        }
    }

    private void borrow(int symbol, Variable old, long distance) {
        if (old.isThreadLocal()) {
            placed.borrow(symbol, new LentThreadLocal(old.holder().part(), old.address() + distance));
        } else {
            placed.borrow(symbol, old.address() + distance);
        }
    }

    private boolean isTakenOver(Found variable, Variable old) {
        int entry = placed.entryOf(variable.symbol());
        boolean used = entry >= 0 && succession.isUsedByOthers(entry);
        Print print = prints.get(variable.symbol());
        Print oldPrint = old.print();
        if (print != null && oldPrint != null) {
            return isConstantTakenOver(variable, used, print, oldPrint);
        } else if (!used && (print != null || oldPrint != null || !succession.keepsData())) {
            return false;
        } else if (variable.size() != old.size()) {
            return refuse(variable, "has " + variable.size() + " bytes, and had " + old.size());
        } else if (print != null || oldPrint != null) {
            return refuse(variable, "is or was a constant, and other linked code refers to the old one");
        } else if (variable.role().isThreadLocal() != old.isThreadLocal()) {
            return refuse(variable, "is thread-local in only one of the two versions");
        } else if (variable.role() == SectionRole.ENUMERATED) {
            return refuse(
                    variable,
                    "cannot be kept: it lies in a section that is put together from all objects",
                    "hint: define it in a unit that is not replaced");
        } else if (old.isThreadLocal() && variable.section() < 0) {
            return refuse(variable, "cannot be kept: it is a thread-local common symbol");
        } else if (!succession.keepsData() && (placed.unit.flagsOf(entry) & SymbolList.VAGUE) == 0) {
            return refuse(variable, "cannot be fresh, since other linked code refers to the old one");
        }
        return true;
    }

    private boolean isConstantTakenOver(Found constant, boolean used, Print print, Print old) {
        boolean virtualTable =
                constant.name().startsWith("_ZTV") || constant.name().startsWith("??_7");
        if (virtualTable && succession.keepsData() && print.own() != old.own()) {
            return refuse(
                    constant, "is a table of virtual functions that has changed, and objects point to the old one");
        } else if (!used) {
            return false;
        } else if (print.reached() != old.reached()) {
            String changed = print.own() != old.own()
                    ? "is a constant that has changed"
                    : "is a constant that has changed in the literals or static functions that it leads to";
            return refuse(constant, changed + ", and other linked code refers to the old one");
        } else if (print.leadsToVariable() && !succession.keepsData()) {
            return refuse(constant, "leads to a variable that would be fresh, and other linked code refers to it");
        }
        return true;
    }

    private boolean refuse(Found variable, String reason, String... notes) {
        Problem.Place place = variable.section() > 0
                ? placed.place(variable.section(), variable.offset())
                : placed.unit.origin().place();
        problems.add(new Problem(
                Problem.Kind.ALREADY_BOUND,
                place,
                variable.name(),
                "'" + succession.readable(variable.name()) + "' " + reason,
                List.of(notes)));
        return false;
    }

    /** A reference to a section and an offset does not say which variable it means: it may point just past one. */
    private BitSet sectionsReachedAsWhole() {
        BitSet variables = new BitSet();
        for (Found variable : found) {
            variables.set(variable.symbol());
        }
        BitSet reached = new BitSet();
        for (int section = 1; section < placed.segments.length; section++) {
            for (Relocation relocation : placed.isLive(section) ? index.relocations(section) : List.<Relocation>of()) {
                int symbol = relocation.symbol();
                if (!variables.get(symbol) && !placed.isGlobal(symbol) && placed.symbols.section(symbol) > 0) {
                    reached.set(placed.symbols.section(symbol));
                }
            }
        }
        return reached;
    }

    private void inheritSection(int section, List<Found> variables, boolean reachedAsWhole) {
        Found first = null;
        Variable anchor = null;
        boolean allKept = true;
        boolean unmoved = true;
        for (Found variable : variables) {
            Variable old = kept.get(variable.symbol());
            if (old == null) {
                allKept = false;
            } else if (first == null || anchor == null) {
                first = variable;
                anchor = old;
            } else {
                unmoved &= old.holder() == anchor.holder()
                        && old.address() - anchor.address() == variable.offset() - first.offset();
            }
        }
        if (first == null || anchor == null) {
            return;
        } else if (allKept && unmoved) {
            for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
                if (placed.symbols.section(symbol) == section
                        && !placed.isGlobal(symbol)
                        && !placed.redirections().containsKey(symbol)) {
                    borrow(symbol, anchor, placed.symbols.value(symbol) - first.offset());
                }
            }
        } else if (reachedAsWhole && problems.isEmpty()) {
            refuse(
                    first,
                    "cannot be kept: the variables of its section have been added to or moved, and the code does not tell them apart",
                    "hint: compile with -fdata-sections");
        }
        if (allKept) {
            placed.segments[section] = PlacedObject.NOWHERE;
        }
    }

    private void refuseWhatStaysUnconstructed(Version before, List<Found> added) {
        List<Found> unconstructed =
                new ArrayList<>(before.started ? SkippedInitializers.constructed(index, added) : List.of());
        boolean guarded = before.byName.containsKey(THREAD_LOCALS_GUARD);
        for (Found variable : added) {
            if (guarded && variable.role().isThreadLocal()) {
                unconstructed.add(variable);
            }
        }
        for (Found variable : unconstructed) {
            refuse(variable, "is new and needs its constructor, but initializers do not run again while data is kept");
        }
    }

    /** They would construct the kept variables a second time. */
    private void skipInitializers(Version before) {
        for (String name : version.startFunctions) {
            if (!before.startFunctions.contains(name)) {
                String message = "'" + succession.readable(name)
                        + "' is a new constructor or destructor, but those do not change while data is kept";
                problems.add(placed.unit.origin().problem(Problem.Kind.ALREADY_BOUND, name, message));
            }
        }
        version.started = true;
        version.startFunctions = before.startFunctions;
        for (int section = 1; section < placed.segments.length; section++) {
            if (placed.sections.role(section).runsAtStartOrExit()) {
                placed.segments[section] = PlacedObject.NOWHERE;
            }
        }
    }

    /** Notes where each variable is, now that those that were not taken over have their places. */
    void recordVariables() {
        for (Found variable : found) {
            Variable old = kept.get(variable.symbol());
            if (old != null || variable.section() < 0 || placed.isLive(variable.section())) {
                Variable placedNow = new Variable(
                        old == null ? version : old.holder(),
                        old == null ? addressOf(variable) : old.address(),
                        variable.role().isThreadLocal(),
                        variable.size(),
                        prints.get(variable.symbol()));
                version.byName.putIfAbsent(keyOf(variable), placedNow);
                Definition numbered = numbered(variable);
                if (numbered != null) {
                    version.byDefinition.put(numbered, placedNow);
                }
            }
            if (old != null && placed.isGlobal(variable.symbol())) {
                version.lendersByEntry.put(placed.entryOf(variable.symbol()), old.holder().unit);
            }
        }
    }

    private long addressOf(Found variable) {
        return variable.section() < 0
                ? placed.image().addressOf(placed.entryOf(variable.symbol()))
                : placed.address(variable.section()) + variable.offset();
    }
}
