package dev.tenon.core.lto;

import static dev.tenon.core.link.SymbolList.COMDAT;
import static dev.tenon.core.link.SymbolList.VAGUE;

import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.Import;
import dev.tenon.core.symbols.LinkOrder;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the <em>helpers</em> of a compilation: modules that are linked on their own, and whose functions it may inline. */
public final class Inlining {
    /** For an input that was added as inlinable. */
    public static final AddedInput.Observer OBSERVER = new AddedInput.Observer() {
        @Override
        public void beforeDeclaring(LinkUnit unit) {
            if (unit.definitions() instanceof Intermediate source) {
                unit.attach(source.module());
                inUse = true;
            }
        }
    };

    /** Spares the search for helpers in a JVM that has none. */
    private static volatile boolean inUse;

    private Inlining() {}

    /** What a unit was compiled from, and the helpers that went into it. Needs the link lock. */
    static final class Inlined {
        /** Neither matters once the unit is linked. */
        private @Nullable Intermediate source;

        private List<LinkUnit> helpers = List.of();

        /** Gives a unit that is not linked its module back if one of the helpers has closed. Says whether it did. */
        boolean forgetIfOutdated(LinkUnit unit) {
            if (source == null || unit.isUnmaterialized() || helpers.stream().allMatch(LinkUnit::isOpen)) {
                return false;
            }
            LinkLine.of(unit.library).resolver.redeclare(List.of(unit), List.of(source));
            source = null;
            helpers = List.of();
            return true;
        }
    }

    /** Lets go of what a unit that has been linked was compiled from. */
    static void forget(LinkUnit unit) {
        Inlined inlined = unit.attached(Inlined.class);
        if (inlined != null && unit.isLinked()) {
            inlined.source = null;
            inlined.helpers = List.of();
        }
    }

    static void note(LinkUnit unit, Intermediate source, List<LinkUnit> helpers) {
        Inlined inlined = unit.attached(Inlined.class);
        if (inlined == null && !helpers.isEmpty()) {
            inlined = new Inlined();
            unit.attach(inlined);
        }
        if (inlined != null) {
            inlined.source = source;
            inlined.helpers = helpers;
        }
    }

    /** The unit's IR, if other modules may inline that. */
    static Compiler.@Nullable Module moduleOf(LinkUnit unit) {
        return unit.attached(Compiler.Module.class);
    }

    static List<Compiler.Module> modulesOf(List<LinkUnit> helpers) {
        List<Compiler.Module> modules = new ArrayList<>();
        for (LinkUnit helper : helpers) {
            modules.add(Objects.requireNonNull(moduleOf(helper)));
        }
        return modules;
    }

    /** The helpers that these units are bound to, and the helpers that those are. */
    static List<LinkUnit> helpersOf(List<LinkUnit> units) {
        Namespace caller = units.getFirst().library;
        List<LinkUnit> reached = new ArrayList<>(units);
        Set<LinkUnit> seen = new HashSet<>(units);
        Set<String> boundElsewhere = new HashSet<>(caller.settings.wrapped());
        for (int next = 0; inUse && next < reached.size(); next++) {
            LinkUnit unit = reached.get(next);
            for (int entry = 0; !unit.isClosed() && entry < unit.entries(); entry++) {
                Batch.Definition target = unit.refers(entry) ? unit.targetOf(entry) : null;
                LinkUnit definer = target == null ? null : (LinkUnit) target.unit();
                if (definer != null && definer.closeUnderWay() == null && moduleOf(definer) != null) {
                    if (seen.add(definer)) {
                        reached.add(definer);
                    }
                } else if (unit.binding(entry) < COMDAT) {
                    boundElsewhere.add(unit.nameOf(entry));
                }
            }
        }
        List<LinkUnit> helpers = new ArrayList<>();
        for (LinkUnit helper : reached.subList(units.size(), reached.size())) {
            if (helper.isOpen() && !definesAny(helper, boundElsewhere) && bindsAlike(helper, caller)) {
                helpers.add(helper);
            }
        }
        return helpers;
    }

    /** An inlined body's references are resolved in the caller's library, and must find there what the helper's do. */
    private static boolean bindsAlike(LinkUnit helper, Namespace caller) {
        for (int entry = 0; helper.library != caller && entry < helper.entries(); entry++) {
            boolean ownCopy = helper.binding(entry) == COMDAT || helper.has(entry, VAGUE | SymbolList.IMPLIED);
            if (!ownCopy && !bindsAlike(helper, entry, caller)) {
                return false;
            }
        }
        return true;
    }

    private static boolean bindsAlike(LinkUnit helper, int entry, Namespace caller) {
        String name = helper.nameOf(entry);
        Batch.Definition target = helper.targetOf(entry);
        Namespace home = target == null ? null : ((LinkUnit) target.unit()).library;
        if (caller.has(name) || caller.settings.wrapped().contains(name)) {
            return false;
        }
        for (LinkOrder.Entry searched : caller.linkOrder.entries()) {
            Namespace other = searched.local();
            if (other == null) {
                return false;
            } else if (!other.isClosed() && other.exports(other.table.names.find(name))) {
                return other == home;
            }
        }
        Import binding = helper.library.table.importOf(helper.ids()[entry]);
        boolean ofRuntime = binding != null && (binding.rank == Import.LAST || binding.isPerUnit());
        return ofRuntime && caller.settings.runtime() == helper.library.settings.runtime();
    }

    /** Inlining such a helper would use a body that the name is not bound to. */
    private static boolean definesAny(LinkUnit helper, Set<String> names) {
        for (int entry = 0; entry < helper.entries(); entry++) {
            boolean definite = SymbolList.isDefinition(helper.flags()[entry]) && !helper.has(entry, VAGUE);
            if (definite && (!helper.wins(entry) || names.contains(helper.nameOf(entry)))) {
                return true;
            }
        }
        return false;
    }
}
