package dev.tenon.core.kernel;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.link.SymbolList;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Compiles one unit of intermediate code. */
final class Compilation extends Producer {
    private final Compiler.Job job;

    /** The unit's references must have been resolved. */
    Compilation(LinkUnit unit) {
        super(unit);
        Intermediate source = (Intermediate) unit.definitions();
        List<LinkUnit> helpers = helpersOf(List.of(unit));
        job = Compiler.Job.of(source.module(), modulesOf(helpers));
        unit.inlined = helpers.isEmpty() ? null : new Inlined(source, helpers);
    }

    /** What a unit was compiled from, if helpers went into it. */
    record Inlined(Intermediate source, List<LinkUnit> helpers) {}

    /** Gives a unit that is not linked its module back if a helper that went into it has closed. Says if it did. */
    static boolean forgetIfOutdated(LinkUnit unit) {
        Inlined inlined = unit.inlined;
        if (inlined == null
                || unit.needsProducing()
                || inlined.helpers().stream().noneMatch(helper -> helper.closed)) {
            return false;
        }
        unit.inlined = null;
        unit.library.resolver.redeclare(List.of(unit), List.of(inlined.source()));
        return true;
    }

    static List<Compiler.Module> modulesOf(List<LinkUnit> helpers) {
        List<Compiler.Module> modules = new ArrayList<>();
        for (LinkUnit helper : helpers) {
            modules.add(Objects.requireNonNull(helper.inlinable));
        }
        return modules;
    }

    @Override
    Definitions produce() {
        return unit.library.compile(job);
    }

    /** The helpers that these units are bound to, and the helpers that those are. */
    static List<LinkUnit> helpersOf(List<LinkUnit> units) {
        List<LinkUnit> reached = new ArrayList<>(units);
        Set<LinkUnit> seen = new HashSet<>(units);
        Set<String> boundElsewhere =
                new HashSet<>(units.getFirst().library.settings.wrapped());
        for (int next = 0; next < reached.size() && units.getFirst().library.session.hasInlinable; next++) {
            LinkUnit unit = reached.get(next);
            for (int entry = 0; !unit.closed && entry < unit.ids.length; entry++) {
                Batch.Definition target = unit.refers(entry) ? unit.targetOf(entry) : null;
                LinkUnit definer = target == null ? null : (LinkUnit) target.unit();
                if (definer != null && definer.inlinable != null) {
                    if (seen.add(definer)) {
                        reached.add(definer);
                    }
                } else if (unit.binding(entry) < SymbolList.COMDAT) {
                    boundElsewhere.add(unit.nameOf(entry));
                }
            }
        }
        List<LinkUnit> helpers = new ArrayList<>();
        for (LinkUnit helper : reached.subList(units.size(), reached.size())) {
            if (helper.inlinable != null
                    && !definesAny(helper, boundElsewhere)
                    && bindsAlike(helper, units.getFirst().library)) {
                helpers.add(helper);
            }
        }
        return helpers;
    }

    /** An inlined body's references are resolved in the caller's library, and must find there what the helper's do. */
    private static boolean bindsAlike(LinkUnit helper, SessionLibrary caller) {
        for (int entry = 0; helper.library != caller && entry < helper.ids.length; entry++) {
            boolean ownCopy = helper.binding(entry) == SymbolList.COMDAT
                    || (helper.flags[entry] & (SymbolList.VAGUE | SymbolList.IMPLIED)) != 0;
            if (!ownCopy && !bindsAlike(helper, entry, caller)) {
                return false;
            }
        }
        return true;
    }

    private static boolean bindsAlike(LinkUnit helper, int entry, SessionLibrary caller) {
        String name = helper.nameOf(entry);
        Batch.Definition target = helper.targetOf(entry);
        SessionLibrary home = target == null ? null : ((LinkUnit) target.unit()).library;
        if (caller.table.has(caller.table.names.find(name))
                || caller.settings.wrapped().contains(name)) {
            return false;
        }
        for (SymbolLookup lookup : caller.linkOrder) {
            if (lookup == ClosedLibrary.INSTANCE) {
                continue;
            }
            if (!(lookup instanceof SessionLibrary other) || other.session != caller.session) {
                return false;
            } else if (!other.closed && other.exports(other.table.names.find(name))) {
                return other == home;
            }
        }
        Import binding = helper.library.table.importOf(helper.ids[entry]);
        boolean ofRuntime = binding != null && (binding.rank == Import.LAST || binding.perUnit);
        return ofRuntime && caller.settings.runtime() == helper.library.settings.runtime();
    }

    /** Inlining such a helper would use a body that the name is not bound to. */
    private static boolean definesAny(LinkUnit helper, Set<String> names) {
        for (int entry = 0; entry < helper.ids.length; entry++) {
            boolean definite =
                    SymbolList.isDefinition(helper.flags[entry]) && (helper.flags[entry] & SymbolList.VAGUE) == 0;
            if (definite && (!helper.wins(entry) || names.contains(helper.nameOf(entry)))) {
                return true;
            }
        }
        return false;
    }
}
