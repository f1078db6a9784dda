package dev.tenon.core.batch;

import dev.tenon.core.input.Synthetic;
import dev.tenon.core.lifetime.Dependencies;
import dev.tenon.core.lifetime.LibraryLife;
import dev.tenon.core.lifetime.Loan;
import dev.tenon.core.lifetime.Node;
import dev.tenon.core.lifetime.References;
import dev.tenon.core.lifetime.StartGroup;
import dev.tenon.core.support.LinkLock;
import dev.tenon.core.symbols.Import;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes a batch that has been linked Ready: records who needs whom, and forms the groups that start together. */
final class Publication extends LinkLock.Step {
    private final BatchBuilder builder;
    private final ResolvedBatch batch;
    private final Transaction link;
    private final LinkLock lock;
    private final boolean awaited;
    private final Map<LinkUnit, List<Loan>> loans = new HashMap<>(0);
    private final List<StartGroup> groups;
    private boolean begun;

    /**
     * Comes before the link, which may run code.
     *
     * @param awaited whether the caller goes on to start the batch
     * @throws LinkException if the batch was given an address whose owner has closed
     */
    Publication(BatchBuilder builder, ResolvedBatch batch, Transaction link, boolean awaited) {
        this.builder = builder;
        this.batch = batch;
        this.link = link;
        lock = link.lock();
        this.awaited = awaited;
        groups = new ArrayList<>(batch.shares().size());
        for (References references : builder.references) {
            borrowAddresses(references);
        }
    }

    private void borrowAddresses(References references) {
        LinkUnit unit = references.unit();
        Synthetic.Addresses given = unit.givenAddresses();
        for (int entry = 0; given != null && entry < given.segments().size(); entry++) {
            borrow(unit, entry, given.segments().get(entry));
        }
        for (int entry : references.otherEntries()) {
            Import binding = unit.library.table.importOf(unit.ids()[entry]);
            MemorySegment segment = binding == null ? null : binding.segment();
            if (segment != null) {
                borrow(unit, entry, segment);
            }
        }
    }

    private void borrow(LinkUnit unit, int entry, MemorySegment address) {
        if (loans.isEmpty()) {
            link.atEndOfTurn(new GiveBackUnlessLinked());
        }
        loans.putIfAbsent(unit, new ArrayList<>(0));
        Loan.takeOut(unit, entry, address, Objects.requireNonNull(loans.get(unit)));
    }

    private final class GiveBackUnlessLinked implements Runnable {
        @Override
        public void run() {
            for (List<Loan> ofUnit : begun ? List.<List<Loan>>of() : loans.values()) {
                for (Loan loan : ofUnit) {
                    loan.giveBack();
                }
            }
        }
    }

    /** The point of no return. */
    void publish() {
        begun = true;
        link.commit();
        lock.complete(this);
    }

    @Override
    protected void run() {

        while (groups.size() < batch.shares().size()) {
            ResolvedBatch.Share share = batch.shares().get(groups.size());
            groups.add(new StartGroup(share.owner(), share.all(), awaited));
        }
        // The units of an executable neither start nor close by themselves.
        if (!groups.isEmpty()
                && !batch.shares().getFirst().owner().session.platforms.writesExecutable()) {
            recordEdges();
        }
        tellStubs();
        for (StartGroup group : groups) {
            group.publish();
        }
        builder.deferral.commit();
    }

    private void recordEdges() {
        Dependencies dependencies = new Dependencies();
        for (References references : builder.references) {
            List<Loan> borrowed = loans.isEmpty() ? List.of() : loans.getOrDefault(references.unit(), List.of());
            dependencies.bind(references, borrowed, builder.reachesClosing());
        }
    }

    private void tellStubs() {
        for (ResolvedBatch.Share share : batch.shares()) {
            for (LinkUnit stubs : share.stubUnits()) {
                Objects.requireNonNull(stubs.standsFor()).stubsLinked(stubs);
            }
        }
        for (LinkUnit unit : builder.units()) {
            Indirection stubs = unit.indirection();
            if (stubs != null && !unit.isLinked()) {
                stubs.bodyLinked(unit);
            }
        }
    }

    /**
     * The new groups, and those of the roots that were linked before.
     *
     * @param whole the library, if all of it was asked for. That waits for the initializers of what it links against too.
     */
    List<StartGroup> groupsToStart(@Nullable Namespace whole) {
        List<StartGroup> toStart = new ArrayList<>(groups);
        for (LinkUnit root : builder.roots) {
            StartGroup group = Node.of(root).group();
            if (!group.isSettled() && !groups.contains(group)) {
                toStart.add(group);
            }
        }
        for (Namespace touched : whole == null ? Set.<Namespace>of() : builder.byLibrary.keySet()) {
            for (StartGroup group : LibraryLife.of(touched).unsettledGroups()) {
                if (touched == whole || group.hasInitializers()) {
                    toStart.add(group);
                }
            }
        }
        return toStart;
    }
}
