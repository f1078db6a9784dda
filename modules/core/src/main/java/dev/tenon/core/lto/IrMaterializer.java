package dev.tenon.core.lto;

import dev.tenon.core.batch.Linkings;
import dev.tenon.core.batch.Materializer;
import dev.tenon.core.batch.Transaction;
import dev.tenon.core.support.Options.ForInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Has a session's IR compiled when a batch needs it. */
public final class IrMaterializer implements Materializer {
    private @Nullable Linkings linkings;

    /** Made when the first module is tiered. */
    private volatile @Nullable Tiering tiering;

    /** Comes before the first link. */
    public void linkWith(Linkings own) {
        linkings = own;
    }

    /** The session has ended. */
    public void close() {
        Tiering known = tiering;
        if (known != null) {
            known.close();
        }
    }

    /** For a tiered input that is being added; null if text has to be parsed first. */
    public @Nullable TieredText shortcutFor(Namespace library, ForInput options) {
        return TieredText.suits(library, options) ? new TieredText(library, tiering(library)) : null;
    }

    private synchronized Tiering tiering(Namespace library) {
        Tiering known = tiering;
        known = known == null ? new Tiering(Objects.requireNonNull(linkings), library.lock) : known;
        tiering = known;
        return known;
    }

    @Override
    public boolean refresh(LinkUnit unit, Transaction link) {
        if (!unit.hasAttachments()) {
            return false;
        }
        TieredUnit first = tiering == null ? null : unit.attached(TieredUnit.class);
        if (first != null) {
            link.atEndOfTurn(first::join);
        }
        Inlining.Inlined inlined = unit.attached(Inlining.Inlined.class);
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
                work.add(new Compilation(unit, cancellable, Compilation.isTiered(unit) ? tiering(unit.library) : null));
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
