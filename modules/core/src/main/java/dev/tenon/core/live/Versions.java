package dev.tenon.core.live;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.ReplaceableUnit.StaticData;
import dev.tenon.core.input.Piece;
import dev.tenon.core.lifetime.Dependencies;
import dev.tenon.core.lifetime.Node;
import dev.tenon.core.lifetime.StartGroup;
import dev.tenon.core.lifetime.Unloader;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.VersionImage;
import dev.tenon.core.support.Task;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.Prototype;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The versions of a replaceable unit, and the stubs through which their functions are called. Needs the link lock. */
final class Versions extends Stubs implements AddedInput.Observer {
    /** Owned by the thread that replaces the unit or frees its old versions. */
    final Task turn;

    final OldVersions old;

    private final Namespace library;
    private final LinkLine line;
    private final StubRows rows;
    /** By name, the stubs whose names mean something else in the incoming version, which so gets new ones. */
    private final Map<Integer, Batch.Definition> setAside = new HashMap<>(0);

    /** How Java's methods call the functions. */
    private final Map<Prototype, Prototype.Conversions> bound = new LinkedHashMap<>(0);

    private @Nullable LinkUnit current;
    private volatile @Nullable IncomingVersion incoming;

    Versions(Namespace library, Unloader unloader, String name) {
        this.library = library;
        line = LinkLine.of(library);
        turn = new Task("the replacement of", name);
        Dispatch dispatch = new Dispatch(library.session.host);
        rows = new StubRows(library, byName, dispatch);
        old = new OldVersions(library, unloader, dispatch);
    }

    LinkUnit current() {
        return Objects.requireNonNull(current);
    }

    // What the kernel asks.

    @Override
    public void beforeDeclaring(LinkUnit version) {
        version.setIndirection(this);
        current = incoming == null ? version : current;
    }

    @Override
    public LinkUnit current(LinkUnit version) {
        return current();
    }

    @Override
    public @Nullable LinkUnit predecessorOf(LinkUnit version) {
        IncomingVersion next = incoming;
        return next != null && next.unit == version ? current : null;
    }

    @Override
    public BitSet renumberedIn(LinkUnit version) {
        IncomingVersion next = incoming;
        if (next == null || next.unit != version) {
            return new BitSet(0);
        }
        BitSet entries = next.findRenumbered();
        for (int entry = entries.nextSetBit(0); entry >= 0; entry = entries.nextSetBit(entry + 1)) {
            int id = version.ids()[entry];
            Batch.Definition stub = version.defines(entry) ? byName.get(id) : null;
            if (stub != null) {
                setAside.putIfAbsent(id, stub);
                byName.remove(id);
            }
        }
        return entries;
    }

    @Override
    public Succession successionOf(LinkUnit version) {
        IncomingVersion next = incoming;
        return next != null && next.unit == version ? next : new IncomingVersion(version, version, StaticData.FRESH);
    }

    @Override
    public boolean bodiesCloseApart() {
        return true;
    }

    @Override
    public LinkUnit holderOf(LinkUnit version, int entry) {
        return (LinkUnit) imageOf(version).holderOf(entry);
    }

    private static VersionImage imageOf(LinkUnit version) {
        return Objects.requireNonNull(version.linkedImage().version());
    }

    @Override
    public void beforeHiding(LinkUnit version, LinkUnit newcomer) {
        if (!version.isLinked() && !newcomer.supersedes(version)) {
            extend(version); // Or its functions would come back with no stubs.
        }
    }

    /** Compiling may change a version's names, so it gets its stubs, and is checked, only afterwards. */
    @Override
    public @Nullable Runnable beforeLinking(LinkUnit version, List<Problem> problems) {
        IncomingVersion next = incoming;
        if (next != null && !turn.isOnThisThread()) {
            return () -> library.session.progress.await(turn); // Another thread is between two versions.
        } else if (!version.isUnmaterialized()) {
            if (next != null && next.unit == version) {
                next.check(byName, rows, problems);
                checkSignatures(version, problems);
            }
            extend(version);
        }
        return null;
    }

    private void checkSignatures(LinkUnit version, List<Problem> problems) {
        for (Map.Entry<Prototype, Prototype.Conversions> binding : bound.entrySet()) {
            Prototype prototype = binding.getKey();
            String signature = version.signatureOf(prototype.function());
            if (signature != null && !binding.getValue().covers(prototype.conversionsFor(signature))) {
                String hint = "hint: a function that is bound keeps its signature, so give the new one another name";
                problems.add(prototype.disagreement(version.origin(), signature, Problem.Kind.ALREADY_BOUND, hint));
            }
        }
    }

    @Override
    public List<LinkUnit> bodies() {
        IncomingVersion next = incoming;
        return next != null ? List.of(current(), next.unit) : List.of(current());
    }

    @Override
    public void noteBound(Prototype prototype, Prototype.Conversions conversions) {
        bound.putIfAbsent(prototype, conversions);
    }

    @Override
    StubDefinitions.Route route(int entries) {
        return rows.allocate(entries);
    }

    @Override
    void dissolved(StubUnit stubs) {
        rows.giveBack(stubs.route, stubs.unit.entries());
    }

    @Override
    List<LinkUnit> unlinkedBodies() {
        List<LinkUnit> bodies = new ArrayList<>(current().input.units);
        bodies.removeIf(unit -> !equals(unit.indirection()) || unit.isLinked() || unit.isClosed());
        return bodies;
    }

    @Override
    public LinkUnit neededBody() {
        IncomingVersion next = incoming;
        return next != null ? next.unit : current();
    }

    @Override
    public void stubsLinked(LinkUnit stubs) {
        rows.stubsLinked(stubs);
    }

    @Override
    public void bodyLinked(LinkUnit version) {
        rows.open(version);
        for (BatchUnit lender : imageOf(version).lenders()) {
            Dependencies.keep(version, (LinkUnit) lender);
        }
    }

    @Override
    public void keepCallable(int id) {
        rows.keepForOldCode(id);
    }

    // The steps of a replacement.

    /** The version that is on its way in, from {@link #declare} until it is switched to or abandoned. */
    @Nullable
    LinkUnit incoming() {
        IncomingVersion next = incoming;
        return next == null ? null : next.unit;
    }

    /** Declares a new version beside the current one. If this throws, the version must be abandoned. */
    LinkUnit declare(Piece piece, StaticData data) {
        line.fixFormat(piece.format(), piece.origin());
        LinkUnit before = current();
        LinkUnit version = new LinkUnit(
                before.input, piece.origin(), (Definitions) piece.contents(), before.position, before.searchesFrom);
        incoming = new IncomingVersion(version, before, data);
        List<Problem> conflicts = line.roster.admit(version, false, null);
        conflicts = conflicts.isEmpty() ? line.named.attach(version) : conflicts;
        library.units.pendingEager.remove(version);
        library.units.pendingEager.remove(before);
        if (!conflicts.isEmpty()) {
            throw new LinkException(conflicts, null);
        }
        line.archives.objectAdded();
        library.session.inputsChanged();
        return version;
    }

    /** Stays with the current version. One that failed to start may have left pointers to itself, and becomes an old one. */
    void abandon(LinkUnit version) {
        incoming = null;
        if (version.input.isClosed()) {
            return;
        }
        if (current().isEager() && !current().isLinked()) {
            library.units.pendingEager.add(current());
        }
        if (!version.isLinked()) {
            line.roster.expel(version);
            line.roster.recover();
            line.roster.dropUnreachedMembers();
        } else if (version.isOpen()) {
            LinkUnit stays = current();
            for (int entry = 0; !stays.isLinked() && entry < stays.entries(); entry++) {
                if (stays.hasStub(entry)) { // Its stubs were first linked with this version, and go with that.
                    line.resolver.dropStub(stays, entry);
                }
            }
            rows.withdrawFunctionsOf(version, setAside.keySet());
            // What was made for it has failed with it, and nothing may wait for that.
            StartGroup group = Node.of(version).group();
            for (LinkUnit stubs : List.copyOf(units)) {
                if (Node.of(stubs).group() == group) {
                    Dependencies.redirect(stubs, List.of(), List.of());
                    units.remove(stubs);
                }
            }
            group.abandon();
            retire(version, false);
        }
        byName.putAll(setAside);
        setAside.clear();
    }

    /** Leads all calls to a version that has started, and retires the one before. May be repeated. */
    void switchTo(LinkUnit version, LinkUnit before, StaticData data) {
        IncomingVersion next = incoming;
        if (next != null) {
            rows.switchTo(next, setAside);
        }
        incoming = null;
        current = version;
        if (before.isLinked()) {
            retire(before, true);
            if (data == StaticData.FRESH) {
                old.beginLine(version.serial);
            }
        } else {
            line.roster.expel(before);
            line.roster.recover();
            library.session.inputsChanged();
        }
    }

    /** Takes a version's names away. Its memory, and its hold on what it needs, stay. */
    private void retire(LinkUnit version, boolean started) {
        List<LinkUnit> holders = rows.holdersOfOrphans();
        for (LinkUnit stubs : units) {
            Dependencies.redirect(stubs, List.of(current()), holders);
        }
        Dependencies.unbind(version);
        synchronized (library.table) {
            for (int entry = 0; entry < version.entries(); entry++) {
                line.resolver.forgetAnswers(version, entry);
            }
            if (started) {
                line.resolver.withdrawUnshared(version);
            } else {
                line.resolver.withdraw(version);
            }
        }
        line.roster.recover();
        library.session.inputsChanged();
        old.add(version);
    }
}
