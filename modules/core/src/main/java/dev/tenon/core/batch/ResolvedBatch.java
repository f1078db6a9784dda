package dev.tenon.core.batch;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.Problem;
import dev.tenon.core.SymbolState;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.lifetime.Events;
import dev.tenon.core.lifetime.LibraryOrder;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.LibrarySettings;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.ObjectPlatform;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A batch that nothing more will join: it is handed to the linker. */
final class ResolvedBatch implements Batch {
    private static final int NAMES_PER_UNIT = 256;

    private final List<Share> shares = new ArrayList<>(1);
    private final List<Share> parts = new ArrayList<>(1);
    private final List<LinkUnit> units;

    private final Events events;
    private final boolean trial;
    private final boolean hasUndefined;
    private @Nullable Map<Namespace, Explainer> explainers;

    /** A library's units in the batch, and those of them that the linker has to link. */
    record Share(
            Namespace owner,
            List<LinkUnit> all,
            List<LinkUnit> units,
            List<LinkUnit> stubUnits,
            List<Hooks.Pass> passes)
            implements Part {
        @Override
        public Library library() {
            return owner.face;
        }

        @Override
        public LibrarySettings settings() {
            return owner.settings;
        }

        @Override
        public ObjectPlatform platform() {
            return owner.format.platform();
        }

        @Override
        public List<Definition> roots() {
            List<@Nullable Definition> roots = new ArrayList<>();
            for (String name : Objects.requireNonNullElse(owner.settings.gcRoots(), List.<String>of())) {
                roots.add(bindingOf(name));
            }
            for (LinkUnit unit : all) {
                for (String name : unit.directives().kept()) {
                    roots.add(bindingOf(name));
                }
                for (int entry = 0; unit.indirection() != null && entry < unit.ids().length; entry++) {
                    // Any of them may be looked up, or needed by a later version.
                    roots.add(unit.defines(entry) && unit.wins(entry) ? new Definition(unit, entry) : null);
                }
                boolean opaque = unit.isSharedLibrary() || unit.definitions() instanceof Synthetic;
                for (int entry = 0; opaque && entry < unit.ids().length; entry++) {
                    roots.add(unit.refers(entry) ? unit.targetOf(entry) : null);
                }
            }
            return roots.stream().filter(Objects::nonNull).toList();
        }

        @Override
        public @Nullable Definition bindingOf(String name) {
            int id = owner.table.names.find(name);
            return id == Names.ABSENT ? null : owner.table.bindingOf(id);
        }
    }

    ResolvedBatch(BatchBuilder builder, boolean trial, List<Hooks.Pass> passes, Events events) {
        this.events = events;
        this.units = builder.units();

        this.trial = trial;
        this.hasUndefined = builder.hasUndefined();
        for (Namespace library : LibraryOrder.sort(builder.byLibrary.keySet())) {
            List<LinkUnit> all = Objects.requireNonNull(builder.byLibrary.get(library));
            all.sort(LinkUnit.LINK_ORDER);
            List<LinkUnit> objects = new ArrayList<>(all.size());
            List<LinkUnit> stubUnits = new ArrayList<>(0);
            for (LinkUnit unit : all) {
                if (unit.standsFor() != null) {
                    stubUnits.add(unit);
                } else if (!(unit.definitions() instanceof Synthetic)) {
                    objects.add(unit);
                }
            }
            Share share = new Share(library, all, objects, stubUnits, library.isRuntime ? List.of() : passes);
            if (!all.isEmpty()) {
                shares.add(share);
            }
            if (!objects.isEmpty() || !stubUnits.isEmpty()) {
                parts.add(share);
            }
        }
    }

    /** Each library that has units in it, dependencies first. */
    List<Share> shares() {
        return shares;
    }

    /** Gives every unit its image. If that fails, or a listener objects, none has one. */
    void link() {
        linkImages();
        boolean accepted = false;
        try {
            checkSynthetic(true);
            events.linked(units);
            accepted = true;
        } finally {
            if (!accepted) {
                releaseImages();
            }
        }
    }

    /** Links the batch, and takes it back. */
    List<LinkedUnit> linkAsTrial() {
        linkImages();
        try {
            checkSynthetic(true);
            List<LinkedUnit> map = new ArrayList<>();
            for (Share share : parts) {
                for (LinkUnit unit : share.units()) {
                    String reason = explainer(share.owner()).reasonFor(unit);
                    map.add(new LinkedUnit(
                            unit.name(), reason, unit.linkedImage().sections()));
                }
            }
            events.checked(units);
            return map;
        } finally {
            releaseImages();
        }
    }

    /** Adds to the problems of declared units those that only linking finds, so that all are reported at once. */
    LinkException withRemainingProblems(LinkException defects) {
        for (LinkUnit unit : units) {
            // With a unit unread, its names would be reported as undefined too.
            LinkException defect = unit.defect();
            if (unit.isUnmaterialized() || (defect != null && !isConflict(defect))) {
                return defects;
            }
        }
        if (!isConflict(defects)) {
            return defects;
        }
        List<Problem> all = new ArrayList<>(defects.problems());
        try {
            linkImages();
            try {
                checkSynthetic(true);
            } finally {
                releaseImages();
            }
        } catch (LinkException more) {
            all.addAll(more.problems());
        }
        return new LinkException(all, null);
    }

    static boolean isConflict(LinkException defect) {
        return defect.problems().stream().allMatch(problem -> problem.kind() == Problem.Kind.DUPLICATE_SYMBOL);
    }

    private void linkImages() {
        boolean linked = false;
        try {
            reached(SymbolState.MATERIALIZING);
            for (LinkUnit unit : units) {
                unit.input.checkFilesOnce();
                if (unit.definitions() instanceof Synthetic synthetic) {
                    unit.setImage(synthetic.imageFor(unit));
                }
            }
            checkSynthetic(false);
            for (Share share : parts) {
                // Worth its clearing only for a batch that is a good part of the library.
                int names = share.owner().table.names.limit();
                share.owner().table.cacheAddresses(share.units().size() > Math.max(1, names / NAMES_PER_UNIT));
            }
            if (!parts.isEmpty()) {
                parts.getFirst().owner().session.platforms.linker().link(this);
            }
            linked = true;
        } finally {
            for (int i = 0; i < parts.size(); i++) {
                parts.get(i).owner().table.cacheAddresses(false);
            }
            if (!linked) {
                forgetImages();
            }
        }
    }

    private static boolean isUnmetRequirement(LinkUnit unit) {
        return unit.definitions() instanceof Synthetic.Requirement
                && unit.targetOf(0) == null
                && unit.addressOf(0) == BatchUnit.UNDEFINED
                && unit.library.format.hasPlatform()
                && !unit.library.format.platform().mayStayUndefined(unit.nameOf(0));
    }

    /** An alias or a requirement has no relocation that would report its target. */
    private void checkSynthetic(boolean placed) {
        List<Problem> problems = new ArrayList<>(0);
        for (LinkUnit unit : units) {
            if (unit.definitions() instanceof Synthetic.Alias) {
                int target = Synthetic.Alias.TARGET;
                boolean undefined = placed
                        ? unit.linkedImage().addressOf(0) == BatchUnit.UNDEFINED
                        : unit.targetOf(target) == null && unit.addressOf(target) == BatchUnit.UNDEFINED;
                if (undefined) {
                    problems.add(undefined(unit, target, List.of(unit.origin().place()), 1));
                }
            } else if (!placed && isUnmetRequirement(unit)) {
                problems.add(undefined(unit, 0, List.of(unit.origin().place()), 1));
            }
        }
        if (!problems.isEmpty()) {

            throw new LinkException(problems, null);
        }
    }

    private void releaseImages() {
        try {
            for (Share share : parts) {
                share.platform().finish(share.units());
            }
            for (LinkUnit unit : units) {
                unit.linkedImage().release();
            }
        } finally {
            forgetImages();
        }
    }

    /** Allocates nothing, since it may be undoing a link that ran out of memory. */
    private void forgetImages() {
        for (int i = 0; i < units.size(); i++) {
            units.get(i).forgetImage();
            units.get(i).setState(SymbolState.NEVER_SEARCHED);
        }
    }

    private Explainer explainer(Namespace library) {
        explainers = explainers == null ? new HashMap<>() : explainers;
        return explainers.computeIfAbsent(library, Explainer::new);
    }

    @Override
    public List<? extends Part> parts() {
        return parts;
    }

    @Override
    public boolean isTrial() {
        return trial;
    }

    @Override
    public boolean hasUndefined() {
        return hasUndefined;
    }

    @Override
    public void reached(SymbolState state) {
        for (LinkUnit unit : units) {
            unit.setState(state);
        }
        if (state == SymbolState.RESOLVED || state == SymbolState.EMITTED) {
            events.endPhase(state == SymbolState.RESOLVED ? "lay out" : "load and relocate");
        }
        if (state == SymbolState.EMITTED) {
            checkFiles(units);
        }
    }

    static void checkFiles(List<LinkUnit> read) {
        AddedInput last = null;
        for (LinkUnit unit : read) {
            if (unit.input != last) {
                last = unit.input;
                last.checkFiles();
            }
        }
    }

    @Override
    public Problem undefined(BatchUnit unit, int entry, List<Problem.Place> uses, int useCount) {
        LinkUnit referrer = (LinkUnit) unit;
        return explainer(referrer.library).undefined(referrer, entry, uses, useCount);
    }
}
