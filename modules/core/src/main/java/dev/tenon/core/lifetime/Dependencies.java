package dev.tenon.core.lifetime;

import static dev.tenon.core.link.SymbolList.BINDING;
import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.START_STOP;
import static dev.tenon.core.link.SymbolList.VAGUE;

import dev.tenon.core.link.Batch;
import dev.tenon.core.symbols.Import;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Records what linked units are bound to: the edges that starting and closing follow. Needs the link lock. */
public final class Dependencies {
    private static final int MAX_DIRECT_EDGES = 256;

    private final Map<Batch.Definition, List<LinkUnit>> contributorsByBound = new HashMap<>(0);
    // Of the unit that is being bound.
    private final List<LinkUnit> needs = new ArrayList<>();
    private final List<LinkUnit> shares = new ArrayList<>();
    private final List<Import> imports = new ArrayList<>();
    // Another unit's visit is one of these two while it is in the list of that name.
    private long needed;
    private long shared;

    /** Gives a unit its edges, all or none. Every unit of its batch has its node. May be repeated. */
    public void bind(References references, List<Loan> loans, boolean reachesClosing) {
        LinkUnit unit = references.unit();
        Node node = Node.of(unit);
        if (node.bound) {
            return;
        }
        findEdges(references, loans);
        if (!needs.isEmpty() || reachesClosing) {
            needs.addAll(0, Arrays.asList(references.plain()));
        }
        if (reachesClosing) {
            shareClosing(unit);
        }
        LinkUnit[] allNeeds = needs.isEmpty() && !reachesClosing ? references.plain() : needs.toArray(LinkUnit.NONE);
        LinkUnit[] allShares = shares.toArray(LinkUnit.NONE);
        Import[] allImports = imports.toArray(node.imports);
        node.group.startAfter(allNeeds);
        node.group.startAfter(allShares);

        setEdges(node, allNeeds, allShares);
        for (Import binding : allImports) {
            binding.addUser();
        }
        node.imports = allImports;
        node.loans = loans;
        node.bound = true;
    }

    private void findEdges(References references, List<Loan> loans) {
        LinkUnit unit = references.unit();
        SymbolTable table = unit.library.table;
        needs.clear();
        shares.clear();
        imports.clear();
        needed = unit.library.lock.nextSerial();
        shared = unit.library.lock.nextSerial();
        unit.visit = needed;
        for (LinkUnit other : references.plain()) {
            other.visit = needed;
        }
        int[] ids = unit.ids();
        for (int entry : references.otherEntries()) {
            LinkUnit definer = table.boundDefiner(ids[entry]);
            Import binding = table.importOf(ids[entry]);
            if (definer != null) {
                bindToDefiner(unit, entry, definer);
            } else if (binding != null) {
                bindToImport(unit, entry, binding);
            }
        }
        for (int i = 0; i < references.companions().size(); i++) {
            need(references.companions().get(i));
        }
        for (int i = 0; i < loans.size(); i++) {
            if (loans.get(i).isEdge()) {
                need(Objects.requireNonNull(loans.get(i).lender));
            }
        }
    }

    private void bindToDefiner(LinkUnit unit, int entry, LinkUnit definer) {
        if (definer.life() == null) {
            return; // A shared library's weak reference to another that nothing needed.
        }
        SymbolTable table = unit.library.table;
        int id = unit.ids()[entry];
        int theirs = table.definerEntry(id);
        int theirFlags = table.definerFlags(id);
        unit.setBound(entry, true);
        if ((theirFlags & BINDING) == START_STOP) {
            needContributors(unit, new Batch.Definition(definer, theirs));
        } else if (unit.has(entry, theirFlags & VAGUE) || definer.isClosed()) {
            // The unit brought its own copy, so the definition is the library's, and not its first owner's.
            share(definer);
        } else {
            need(holderOf(definer, theirs));
        }
    }

    private void bindToImport(LinkUnit unit, int entry, Import binding) {
        boolean strong = unit.binding(entry) == REFERENCE;
        if (binding.isMissing() && (strong || unit.isSharedLibrary())) {
            return; // No relocation used it, or the link would have failed.
        }
        if (strong) {
            binding.markSoughtStrongly();
        }
        imports.add(binding);
        LinkUnit provider = binding.provider();
        if (provider != null && provider.isClosed()) {
            share(provider);
        } else if (provider != null) {
            need(holderOf(provider, binding.providerEntry()));
        }
    }

    /** A definition may lie in its unit's predecessor. To need the successor would keep that, and all it needs, for good. */
    private static LinkUnit holderOf(LinkUnit definer, int entry) {
        Indirection stubs = definer.indirection();
        return stubs == null ? definer : stubs.holderOf(definer, entry);
    }

    private void need(LinkUnit unit) {
        if (unit.visit != needed) {
            needs.add(unit);
            unit.visit = needed;
        }
    }

    private void share(LinkUnit unit) {
        if (unit.visit != needed && unit.visit != shared) {
            shares.add(unit);
            unit.visit = shared;
        }
    }

    /** A close that has begun cannot be held back. A unit that comes to need it only keeps its memory. */
    private void shareClosing(LinkUnit unit) {
        for (Iterator<LinkUnit> all = needs.iterator(); all.hasNext(); ) {
            LinkUnit other = all.next();
            if (other.closeUnderWay() != null && !Objects.equals(other.closeUnderWay(), unit.closeUnderWay())) {
                shares.add(other);
                all.remove();
            }
        }
    }

    /** Whoever walks a section from its start to its stop needs every unit that adds to it. */
    private void needContributors(LinkUnit referrer, Batch.Definition bound) {
        List<LinkUnit> contributors = contributorsByBound.get(bound);
        if (contributors == null) {
            contributors = contributorsTo(referrer.library, ((LinkUnit) bound.unit()).ids()[bound.entry()]);
            // Where many objects both add to a section and walk it, the others need it through the first of them.
            contributorsByBound.put(bound, contributors.size() > MAX_DIRECT_EDGES ? List.of(referrer) : contributors);
        }
        for (LinkUnit contributor : contributors) {
            need(contributor);
        }
    }

    private static List<LinkUnit> contributorsTo(Namespace library, int boundId) {
        List<LinkUnit> contributors = new ArrayList<>();
        for (LinkUnit unit : library.units.all) {
            int[] ids = unit.ids();
            for (int entry = 0; unit.life() != null && !unit.isClosed() && entry < ids.length; entry++) {
                if (ids[entry] == boundId && unit.binding(entry) == START_STOP) {
                    contributors.add(unit);
                }
            }
        }
        return contributors;
    }

    /** Allocates nothing, so the counts always match the edges. */
    private static void setEdges(Node node, LinkUnit[] needs, LinkUnit[] shares) {
        count(node, -1);
        node.needs = needs;
        node.shares = shares;
        count(node, 1);
    }

    private static void count(Node node, int change) {
        for (LinkUnit other : node.needs) {
            Node.of(other).neededBy += change;
        }
        for (LinkUnit other : node.shares) {
            Node.of(other).sharedBy += change;
        }
    }

    /** Gives a linked unit these edges in place of those that it has. */
    public static void redirect(LinkUnit unit, List<LinkUnit> needs, List<LinkUnit> shares) {
        setEdges(Node.of(unit), needs.toArray(LinkUnit.NONE), shares.toArray(LinkUnit.NONE));
    }

    /** Keeps another unit's memory for as long as this one's stays. */
    public static void keep(LinkUnit unit, LinkUnit other) {
        Node node = Node.of(unit);
        LinkUnit[] more = Arrays.copyOf(node.shares, node.shares.length + 1);
        more[node.shares.length] = other;
        setEdges(node, node.needs, more);
    }

    /** Lets go of the names that a unit is bound to. Its edges, and the segments behind its imports, stay. May be repeated. */
    public static void unbind(LinkUnit unit) {
        Node node = Node.of(unit);
        if (!node.bound) {
            return;
        }
        SymbolTable table = unit.library.table;
        boolean codeStays = !node.hasReached(Node.Stage.FREEING);
        for (int entry = 0; (codeStays || !unit.library.isClosed()) && entry < unit.entries(); entry++) {
            if (codeStays && unit.isBound(entry)) {
                keepCallable(node, unit.ids()[entry]);
            }
            unit.setBound(entry, false);
        }
        for (int i = 0; codeStays && i < node.imports.length; i++) {
            LinkUnit provider = node.imports[i].provider();
            Indirection stubs = provider == null ? null : provider.standsFor();
            if (provider != null && stubs != null) {
                stubs.keepCallable(provider.ids()[node.imports[i].providerEntry()]);
            }
        }
        node.bound = false;
        for (Import binding : node.imports) {
            binding.removeUser(table);
        }
    }

    /** The unit's code stays, and must go on finding the function that it calls by this name. */
    private static void keepCallable(Node node, int id) {
        keepCallable(node.needs, node.unit.library, id);
        keepCallable(node.shares, node.unit.library, id);
    }

    private static void keepCallable(LinkUnit[] callees, Namespace library, int id) {
        for (LinkUnit callee : callees) {
            Indirection stubs = callee.standsFor();
            if (stubs != null && callee.library == library) {
                stubs.keepCallable(id);
            }
        }
    }

    /** A closed unit holds nothing back from closing, but its shared code may still reach what it needed. */
    public static void loosen(LinkUnit unit) {
        Node node = Node.of(unit);
        LinkUnit[] all = Arrays.copyOf(node.shares, node.shares.length + node.needs.length);
        System.arraycopy(node.needs, 0, all, node.shares.length, node.needs.length);
        setEdges(node, LinkUnit.NONE, all);
    }

    /** Drops the edges of a unit that is being freed, and lists the closed units that have lost a user by that. */
    static void cut(LinkUnit unit, List<LinkUnit> lingering) {
        Node node = Node.of(unit);
        addLingering(node.needs, lingering);
        addLingering(node.shares, lingering);
        setEdges(node, LinkUnit.NONE, LinkUnit.NONE);
    }

    private static void addLingering(LinkUnit[] units, List<LinkUnit> lingering) {
        for (LinkUnit unit : units) {
            if (Node.of(unit).stage == Node.Stage.LINGERING) {
                lingering.add(unit);
            }
        }
    }
}
