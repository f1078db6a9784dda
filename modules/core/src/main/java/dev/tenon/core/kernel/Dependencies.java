package dev.tenon.core.kernel;

import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.START_STOP;
import static dev.tenon.core.link.SymbolList.VAGUE;

import dev.tenon.core.link.Batch;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.link.VersionImage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Records what linked units are bound to: the edges that the order of starting, and of closing, follows. */
final class Dependencies {
    private static final int MAX_DIRECT_EDGES = 256;

    private final Map<Batch.Definition, List<LinkUnit>> contributorsByBound = new HashMap<>(0);
    private final List<LinkUnit> needs = new ArrayList<>();
    private final List<LinkUnit> shares = new ArrayList<>();
    private final List<Import> imports = new ArrayList<>();
    // A unit's visit is one of these two while it is in the list of that name.
    private long needed;
    private long shared;

    void bind(References references) {
        LinkUnit unit = references.unit();
        SymbolTable table = unit.library.table;
        needed = unit.library.session.nextSerial();
        shared = unit.library.session.nextSerial();
        unit.visit = needed;
        for (LinkUnit other : references.plain()) {
            other.visit = needed;
        }
        for (int entry : references.otherEntries()) {
            LinkUnit definer = table.boundDefiner(unit.ids[entry]);
            Import binding = table.importOf(unit.ids[entry]);
            if (definer != null) {
                bindToDefiner(unit, entry, definer);
            } else if (binding != null) {
                bindToImport(unit, entry, binding);
            }
        }
        for (LinkUnit companion : unit.companions()) {
            need(companion);
        }
        if (!needs.isEmpty()) {
            needs.addAll(0, Arrays.asList(references.plain()));
        }
        unit.needs = needs.isEmpty() ? references.plain() : needs.toArray(LinkUnit.NO_UNITS);
        unit.shares = shares.toArray(LinkUnit.NO_UNITS);
        unit.imports = imports.toArray(LinkUnit.NO_IMPORTS);
        for (LinkUnit other : unit.needs) {
            other.neededBy++;
            startAfter(unit, other);
        }
        for (LinkUnit other : unit.shares) {
            other.sharedBy++;
            startAfter(unit, other);
        }
        needs.clear();
        shares.clear();
        imports.clear();
    }

    private void bindToDefiner(LinkUnit unit, int entry, LinkUnit definer) {
        SymbolTable table = unit.library.table;
        int id = unit.ids[entry];
        if (definer.startGroup == null) {
            return; // A shared library's weak reference to another that nothing needed.
        }
        table.add(id, SymbolTable.BOUND, 1);
        unit.flags[entry] |= UnitEntries.BOUND;
        int theirs = table.definerEntry(id);
        int theirFlags = table.definerFlags(id);
        if ((theirFlags & SymbolList.BINDING) == START_STOP) {
            needContributors(unit, new Batch.Definition(definer, theirs));
        } else if ((unit.flags[entry] & theirFlags & VAGUE) != 0 || definer.closed) {
            // The unit brought its own copy, so the definition is the library's, and not its first owner's.
            if (definer.visit != needed && definer.visit != shared) {
                definer.visit = shared;
                shares.add(definer);
            }
        } else {
            need(holderOf(definer, theirs));
        }
    }

    /** A kept variable lies in an earlier version. To need the later would keep that, and all that it needs, for good. */
    private static LinkUnit holderOf(LinkUnit definer, int entry) {
        VersionImage version =
                definer.fronts == null ? null : definer.linkedImage().version();
        return version == null ? definer : (LinkUnit) version.holderOf(entry);
    }

    private void need(LinkUnit unit) {
        if (unit.visit != needed) {
            unit.visit = needed;
            needs.add(unit);
        }
    }

    private void needContributors(LinkUnit referrer, Batch.Definition bound) {
        List<LinkUnit> contributors = contributorsByBound.get(bound);
        if (contributors == null) {
            contributors = contributorsTo(referrer.library, ((LinkUnit) bound.unit()).ids[bound.entry()]);
            // Where many objects both add to a section and walk it, the others need it through the first of them.
            contributorsByBound.put(bound, contributors.size() > MAX_DIRECT_EDGES ? List.of(referrer) : contributors);
        }
        for (LinkUnit contributor : contributors) {
            need(contributor);
        }
    }

    private static List<LinkUnit> contributorsTo(SessionLibrary library, int boundary) {
        List<LinkUnit> contributors = new ArrayList<>();
        for (LinkUnit unit : library.units.all) {
            for (int entry = 0; unit.startGroup != null && !unit.closed && entry < unit.ids.length; entry++) {
                if (unit.ids[entry] == boundary && unit.binding(entry) == START_STOP) {
                    contributors.add(unit);
                }
            }
        }
        return contributors;
    }

    private void bindToImport(LinkUnit unit, int entry, Import binding) {
        boolean strong = unit.binding(entry) == REFERENCE;
        if (binding.isMissing() && (strong || unit.isSharedLibrary())) {
            return; // No relocation used it, or the link would have failed.
        }
        LinkUnit provider = binding.provider;
        if (binding.users++ == 0 && provider != null) {
            provider.library.table.add(provider.ids[binding.providerEntry], SymbolTable.BOUND, 1);
        }
        binding.soughtStrongly |= strong;
        imports.add(binding);
        if (provider != null && provider.closed) {
            shares.add(provider);
        } else if (provider != null) {
            need(holderOf(provider, binding.providerEntry));
        }
    }

    private static void startAfter(LinkUnit unit, LinkUnit other) {
        StartGroup group = Objects.requireNonNull(unit.startGroup);
        StartGroup theirs = Objects.requireNonNull(other.startGroup);
        if (theirs != group && !theirs.settled && !group.needs.contains(theirs)) {
            group.needs.add(theirs);
        }
    }

    /** Makes a front need this body, and keep these others in memory, in place of any before. */
    static void point(LinkUnit front, LinkUnit body, List<LinkUnit> others) {
        cut(front, new ArrayList<>());
        front.needs = new LinkUnit[] {body};
        body.neededBy++;
        for (LinkUnit other : others) {
            share(front, other);
        }
    }

    /** Keeps another unit's memory for as long as this one's stays. */
    static void share(LinkUnit unit, LinkUnit other) {
        unit.shares = Arrays.copyOf(unit.shares, unit.shares.length + 1);
        unit.shares[unit.shares.length - 1] = other;
        other.sharedBy++;
    }

    /** Lets go of the names that a closing unit is bound to. Its edges, and the segments behind its imports, stay. */
    static void unbind(LinkUnit unit) {
        if (unit.unbound) {
            return;
        }
        unit.unbound = true;
        if (!unit.dying && unit.library.session.hasReplaceable) {
            keepStubsFor(unit);
        }
        SymbolTable table = unit.library.table;
        for (int entry = 0; !unit.library.closed && entry < unit.ids.length; entry++) {
            if ((unit.flags[entry] & UnitEntries.BOUND) != 0) {
                unit.flags[entry] &= ~UnitEntries.BOUND;
                table.add(unit.ids[entry], SymbolTable.BOUND, -1);
            }
        }
        for (Import binding : unit.imports) {
            LinkUnit provider = binding.provider;
            if (--binding.users == 0) {
                if (table.importOf(binding.id) == binding) {
                    table.setImport(binding.id, null);
                }
                if (provider != null) {
                    provider.library.table.add(provider.ids[binding.providerEntry], SymbolTable.BOUND, -1);
                }
            }
        }
    }

    /** Its code stays, and must find the functions that it calls even if their next versions lack them. */
    private static void keepStubsFor(LinkUnit unit) {
        Set<Replaceable> callees = new HashSet<>();
        for (LinkUnit[] edges : List.of(unit.needs, unit.shares)) {
            for (LinkUnit other : edges) {
                if (other.standsFor instanceof Replaceable callee && other.library == unit.library) {
                    callees.add(callee);
                }
            }
        }
        for (Replaceable callee : callees) {
            for (int entry = 0; entry < unit.ids.length; entry++) {
                if ((unit.flags[entry] & UnitEntries.BOUND) != 0) {
                    callee.rows.keepForOldCode(unit.ids[entry]);
                }
            }
        }
        for (Import binding : unit.imports) {
            if (binding.provider != null && binding.provider.standsFor instanceof Replaceable callee) {
                callee.rows.keepForOldCode(binding.provider.ids[binding.providerEntry]);
            }
        }
    }

    /** A stopped unit holds nothing back from closing, but its shared code may still reach what it needed. */
    static void loosen(LinkUnit unit) {
        List<LinkUnit> all = new ArrayList<>(List.of(unit.shares));
        for (LinkUnit other : unit.needs) {
            other.neededBy--;
            other.sharedBy++;
            all.add(other);
        }
        unit.needs = LinkUnit.NO_UNITS;
        unit.shares = all.toArray(LinkUnit.NO_UNITS);
    }

    /** Drops a released unit's edges, and adds the units that stay to the list. */
    static void cut(LinkUnit unit, List<LinkUnit> neighbours) {
        for (LinkUnit other : unit.needs) {
            other.neededBy--;
            if (!other.dying) {
                neighbours.add(other);
            }
        }
        for (LinkUnit other : unit.shares) {
            other.sharedBy--;
            if (!other.dying) {
                neighbours.add(other);
            }
        }
        unit.needs = LinkUnit.NO_UNITS;
        unit.shares = LinkUnit.NO_UNITS;
    }
}
