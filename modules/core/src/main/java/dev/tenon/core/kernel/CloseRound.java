package dev.tenon.core.kernel;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The units that one step of a close takes.
 *
 * @param stopping those whose destructors are to run
 * @param dying those whose memory is to be freed
 * @param lingering closed ones that stay for a definition that they share
 */
record CloseRound(List<LinkUnit> stopping, List<LinkUnit> dying, List<LinkUnit> lingering) {
    /** Adds the members that nothing else uses. Needs the session's Progress, so that none is handed out meanwhile. */
    static CloseRound collect(LinkSession session, List<LinkUnit> closing, List<LinkUnit> suspects) {
        Collector collector = new Collector(session, closing, suspects);
        List<LinkUnit> stopping = new ArrayList<>(closing);
        for (LinkUnit unit : collector.dying) {
            unit.dying = true;
            if (!unit.closed) {
                unit.closed = true;
                stopping.add(unit);
            }
        }
        for (LinkUnit unit : stopping) {
            Dependencies.unbind(unit);
            Starter.forget(unit);
        }
        return new CloseRound(stopping, collector.dying, collector.lingering);
    }

    /** A library that is closing takes its whole table with it. */
    void withdrawNames(LinkSession session, Set<AddedInput> inputs) {
        Set<SessionLibrary> changed = new LinkedHashSet<>();
        Map<LinkUnit, List<Integer>> collected = new LinkedHashMap<>(0);
        boolean pendingLeft = false;
        for (LinkUnit unit : stopping) {
            if (!unit.library.closed) {
                if (!unit.isLinked()) {
                    unit.library.resolver.withdraw(unit);
                    pendingLeft = true;
                } else if (unit.dying && unit.extraction != null && !unit.library.units.pending.isEmpty()) {
                    collected.put(unit, unit.wonIds());
                }
                unit.library.units.retire(unit);
                changed.add(unit.library);
            }
        }
        for (LinkUnit unit : dying) {
            if (!unit.library.closed) {
                unit.library.resolver.withdraw(unit);
                changed.add(unit.library);
            }
        }
        for (AddedInput input : inputs) {
            for (int i = 0; !input.library.closed && i < input.archives.size(); i++) {
                input.library.archives.remove(input.archives.get(i));
            }
        }
        for (LinkUnit unit : lingering) {
            if (!unit.library.closed) {
                unit.library.resolver.withdrawUnshared(unit);
                changed.add(unit.library);
            }
        }
        // Before the names go to other candidates, which would have lost to these members.
        for (Map.Entry<LinkUnit, List<Integer>> member : collected.entrySet()) {
            member.getKey().library.archives.restore(member.getKey(), member.getValue());
        }
        for (SessionLibrary library : changed) {
            library.units.recover();
            if (pendingLeft) {
                library.archives.dropUnreachedMembers();
            }
        }
        session.inputsChanged();
    }
}
