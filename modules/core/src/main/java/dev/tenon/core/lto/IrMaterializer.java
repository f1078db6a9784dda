package dev.tenon.core.lto;

import dev.tenon.core.batch.Materializer;
import dev.tenon.core.batch.Transaction;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Has a session's IR compiled when a batch needs it. */
public final class IrMaterializer implements Materializer {
    @Override
    public boolean refresh(LinkUnit unit, Transaction link) {
        Inlining.Inlined inlined = unit.hasAttachments() ? unit.attached(Inlining.Inlined.class) : null;
        if (inlined == null) {
            return false;
        }
        link.atEndOfTurn(() -> Inlining.forget(unit));
        return inlined.forgetIfOutdated(unit);
    }

    /** Modules are merged last, since what other units produce may refer to them. */
    @Override
    public List<Runnable> plan(List<LinkUnit> units, boolean last, boolean cancellable, Transaction link) {
        List<Runnable> work = new ArrayList<>();
        Map<Namespace, List<LinkUnit>> together = new LinkedHashMap<>();
        for (LinkUnit unit : units) {
            if (Merges.takes(unit)) {
                together.putIfAbsent(unit.library, new ArrayList<>());
                Objects.requireNonNull(together.get(unit.library)).add(unit);
            } else {
                work.add(new Compilation(unit, cancellable));
            }
        }
        if (!last || !work.isEmpty()) {
            return work;
        }
        List<Merges.Merge> merges = new ArrayList<>();
        for (Map.Entry<Namespace, List<LinkUnit>> share : together.entrySet()) {
            merges.add(Merges.of(share.getKey()).plan(share.getValue(), cancellable));
        }
        link.unbindUnused();
        for (Merges.Merge merge : merges) {
            if (!merge.apply(link)) {
                work.add(merge);
            }
        }
        return work;
    }
}
