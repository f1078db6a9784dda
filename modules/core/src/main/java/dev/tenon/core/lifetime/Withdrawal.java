package dev.tenon.core.lifetime;

import dev.tenon.core.line.LinkLine;
import dev.tenon.core.line.Roster;
import dev.tenon.core.support.LinkLock;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SessionCore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes the names of stopped units away, and finds whose memory can go. It runs under the link lock. */
final class Withdrawal extends LinkLock.Step {
    /** The units that close. */
    final List<LinkUnit> closing;

    private final SessionCore session;
    private final List<Namespace> libraries;
    private final List<AddedInput> inputs;
    /** Those that closed earlier, and have just lost a user. */
    private final List<LinkUnit> suspects;

    private final Stopper stopper;
    private final Set<Namespace> changed = new LinkedHashSet<>();
    /** The members that close while their archive stays, each with the names that it won. */
    private final Map<LinkUnit, List<Integer>> members = new LinkedHashMap<>(0);

    private @Nullable List<LinkUnit> dying;
    private int announced;
    private boolean mayStrandMembers;
    private boolean done;

    Withdrawal(SessionCore session, CloseRequest taken, List<LinkUnit> suspects, Stopper stopper) {
        this.session = session;
        this.libraries = taken.libraries();
        this.inputs = taken.inputs();
        this.closing = taken.units();
        this.suspects = suspects;
        this.stopper = stopper;
    }

    /** The units whose memory is now the caller's to free. */
    List<LinkUnit> dying() {
        return Objects.requireNonNull(dying);
    }

    @Override
    protected void run() {
        if (done) {
            return;
        }
        if (dying == null) {
            close();
            dying = collect();
        }
        for (LinkUnit unit : dying) {
            Node.of(unit).stage = Node.Stage.FREEING;
        }
        withdrawNames(dying);
        for (; announced < closing.size(); announced++) {
            stopper.announceRemoval(closing.get(announced));
        }
        session.inputsChanged();
        done = true;
    }

    private void close() {
        for (Namespace library : libraries) {
            library.markClosed();
        }
        synchronized (session.progress) {
            for (LinkUnit unit : closing) {
                unit.markClosed();
                if (unit.isLinked() && !Node.of(unit).hasReached(Node.Stage.LINGERING)) {
                    Node.of(unit).stage = Node.Stage.LINGERING;
                    Node.of(unit).group.unitClosed(unit);
                }
            }
        }
    }

    private List<LinkUnit> collect() {
        List<LinkUnit> closed = new ArrayList<>(closing.size() + suspects.size());
        for (LinkUnit unit : closing) {
            if (unit.isLinked()) {
                closed.add(unit);
            }
        }
        if (suspects.isEmpty() && Collector.shareNothing(closed)) {
            return closed;
        }
        for (LinkUnit unit : suspects) {
            if (Node.of(unit).stage == Node.Stage.LINGERING) {
                closed.add(unit);
            }
        }
        return Collector.unreached(session.lock, closed);
    }

    /** A library that has closed drops its table whole, so only the others' are kept in order. */
    private void withdrawNames(List<LinkUnit> freed) {
        for (LinkUnit unit : closing) {
            retire(unit);
        }
        for (LinkUnit unit : freed) {
            if (!unit.library.isClosed()) {
                changed.add(unit.library);
                LinkLine.of(unit.library).resolver.withdraw(unit);
            }
        }
        for (LinkUnit unit : closing) {
            if (unit.isLinked() && Node.of(unit).stage == Node.Stage.LINGERING) {
                linger(unit);
            }
        }
        for (AddedInput input : inputs) {
            LinkLine.of(input.library).remove(input);
        }
        // Before their names go to other candidates, which would have lost to these members.
        for (Map.Entry<LinkUnit, List<Integer>> member : members.entrySet()) {
            restore(member.getKey(), member.getValue());
        }
        for (Namespace library : changed) {
            Roster roster = LinkLine.of(library).roster;
            roster.recover();
            if (mayStrandMembers) {
                roster.dropUnreachedMembers();
            }
        }
    }

    private void retire(LinkUnit unit) {
        Namespace library = unit.library;
        if (unit.isLinked()) {
            Dependencies.unbind(unit);
        } else {
            library.units.all.remove(unit);
        }
        if (library.isClosed()) {
            Indirection stubs = unit.standsFor();
            if (stubs != null) {
                stubs.closed(unit);
            }
            return;
        }
        LinkLine line = LinkLine.of(library);
        changed.add(library);
        line.resolver.noteClosing(unit);
        if (!unit.isLinked()) {
            mayStrandMembers |= line.roster.mayStrandMembers(unit);
            line.resolver.withdraw(unit);
        } else if (unit.isMember() && unit.input.isOpen() && !library.units.pending.isEmpty()) {
            members.putIfAbsent(unit, unit.wonIds());
        }
        line.roster.retire(unit);
    }

    private static void linger(LinkUnit unit) {
        Node.of(unit).doomed = false;
        Dependencies.loosen(unit);
        if (!unit.library.isClosed()) {
            LinkLine.of(unit.library).resolver.withdrawUnshared(unit);
        }
    }

    /** If that fails, the next link that needs the member extracts it, and meets the failure itself. */
    private void restore(LinkUnit member, List<Integer> wonIds) {
        List<LinkUnit> arrived = new ArrayList<>();
        List<LinkUnit> outer = session.arrivals.recordIn(arrived);
        LinkLine line = LinkLine.of(member.library);
        try {
            line.archives.restore(member, wonIds);
        } catch (RuntimeException | Error _) {
            for (int i = arrived.size() - 1; i >= 0; i--) {
                line.roster.expel(arrived.get(i));
            }
        } finally {
            session.arrivals.recordIn(outer);
        }
    }
}
