package dev.tenon.core.batch;

import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.WEAK_REFERENCE;

import dev.tenon.core.Problem;
import dev.tenon.core.line.ArchiveSearch;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.Import;
import dev.tenon.core.symbols.LinkOrder;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.Substitutes.Substitute;
import dev.tenon.core.symbols.SymbolTable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what a name is bound to when no object of its library defines it. */
final class ImportResolver {
    private static final String RUNTIME = "the C runtime";
    private static final int MAX_SUBSTITUTIONS = 64;

    private final Batching batch;
    private final ForeignAnswers answers;
    private final Transaction link;
    /** The names for which a substitute is being sought, since those may form a ring. */
    private final List<Integer> substituting = new ArrayList<>(0);

    /** The batch that is being sought. */
    interface Batching {
        void include(LinkUnit unit);

        /** Takes in what a reference to a definition needs: its unit, or one that stands in for it. Returns which. */
        LinkUnit reach(LinkUnit definer, int entry);

        void report(@Nullable Problem problem);
    }

    ImportResolver(Batching batch, ForeignAnswers answers, Transaction link) {
        this.batch = batch;
        this.answers = answers;
        this.link = link;
    }

    /** Binds an entry's name, and says whether it may be used: it is defined, or the reference is weak. */
    boolean resolve(LinkUnit unit, int entry) {
        SymbolTable table = unit.library.table;
        int id = unit.ids()[entry];
        boolean strong = unit.binding(entry) == REFERENCE;
        Import known = table.importOf(id);
        if (known != null && (!strong || known.wasSoughtStrongly() || unit.isSharedLibrary())) {
            LinkUnit provider = known.provider();
            if (provider != null) {
                batch.include(provider);
            }
            return !known.isMissing() || !strong || unit.isSharedLibrary();
        }
        if (unit.isSharedLibrary()) {
            resolveForSharedLibrary(unit, id, strong);
            return true;
        }
        Import binding = search(unit, id, strong);
        if (binding == null) {
            return true;
        }
        if (strong) {
            binding.markSoughtStrongly();
        }
        if (known != null && known.isUsed() && !answers.hasQuestions()) {
            // A weak reference is linked already, and did not search archives as this one has.
            if (binding.isSameAs(known)) {
                known.markSoughtStrongly();
                return resolve(unit, entry);
            } else if (!known.isMissing() || binding.rank != Import.LAST) {
                batch.report(new Explainer(unit.library).alreadyBound(unit.origin(), id, known.source));
            }
        }
        bind(table, binding);
        boolean ofPlatform = binding.rank == Import.FIRST || binding.isPerUnit() || binding.source.equals(RUNTIME);
        if (!binding.isMissing() && !ofPlatform && !unit.has(entry, SymbolList.SUBSTITUTE)) {
            batch.report(Conventions.check(unit, entry, binding));
        }
        return !binding.isMissing() || unit.binding(entry) == WEAK_REFERENCE;
    }

    private void bind(SymbolTable table, Import binding) {
        link.bind(table, binding);
        LinkUnit provider = binding.provider();
        if (provider != null) {
            batch.reach(provider, binding.providerEntry());
        }
    }

    /** The system's loader finds the C runtime for a shared library, so only the session is searched. */
    private void resolveForSharedLibrary(LinkUnit unit, int id, boolean strong) {
        Namespace library = unit.library;
        LinkUnit definer = library.table.definer(id);
        if (definer != null) {
            if (strong && !definer.isDormant()) {
                batch.include(definer);
            }
        } else if (!library.linkOrder.entries().isEmpty()) {
            Import binding = inLinkOrder(library, id, library.table.names.get(id), strong);
            if (binding != null && !binding.isMissing()) {
                bind(library.table, binding);
            }
        }
    }

    /** Returns null if the name turns out to be the library's own after all. */
    private @Nullable Import search(LinkUnit unit, int id, boolean strong) {
        Namespace library = unit.library;
        String name = library.table.names.get(id);
        boolean hidden = library.table.isHidden(id);
        LinkUnit shared = hidden ? null : library.table.definer(id);
        ArchiveSearch archives = LinkLine.of(library).archives;
        if (strong && shared == null && archives.takeAhead(id, unit)) {
            return null;
        }
        Import standard = standardName(library, id, name);
        if (standard != null) {
            return standard;
        }
        // What GNU ld would have passed by is used only where it would then have failed.
        boolean passedBy = (strong && archives.isOffered(id)) || (shared != null && (strong || shared.isLinked()));
        if ((shared != null && !shared.isDormant()) || (passedBy && (hidden || !isImplicit(library, name)))) {
            if (shared != null) {
                batch.include(shared);
            } else {
                archives.takeAny(id, unit.position);
            }
            return null;
        }
        Import binding = hidden ? null : versioned(library, id, name);
        binding = binding != null || hidden ? binding : inLinkOrder(library, id, name, strong);
        binding = binding != null ? binding : inRuntime(library, id, name, library.settings.runtime(), strong);
        binding = binding != null ? binding : substitute(unit, id, strong);
        return binding == null || (hidden && binding.provider() == null) ? Import.missing(id) : binding;
    }

    private @Nullable Import substitute(LinkUnit unit, int id, boolean strong) {
        List<Substitute> substitutes =
                LinkLine.of(unit.library).resolver.substitutes().of(id);
        if (substitutes.isEmpty() || substituting.contains(id) || substituting.size() == MAX_SUBSTITUTIONS) {
            return null;
        }
        substituting.add(id);
        try {
            // A copy, since a member that is extracted on the way may add to them.
            for (Substitute other : List.copyOf(substitutes)) {
                Import binding = other.kind == SymbolList.IMPORTED
                        ? outside(unit.library, other.id, strong)
                        : anywhere(unit, other.id, strong || other.strong);
                if (binding != null && !binding.isMissing()) {
                    return binding.inPlaceOf(id, other.kind == SymbolList.POINTEE);
                }
            }
            return null;
        } finally {
            substituting.removeLast();
        }
    }

    private @Nullable Import outside(Namespace library, int id, boolean strong) {
        String name = library.table.names.get(id);
        Import standard = standardName(library, id, name);
        return standard != null ? standard : inLinkOrder(library, id, name, strong);
    }

    private @Nullable Import anywhere(LinkUnit unit, int id, boolean strong) {
        SymbolTable table = unit.library.table;
        Import binding = table.definer(id) == null ? search(unit, id, strong) : null;
        LinkUnit definer = table.definer(id);
        return definer == null ? binding : Import.fromUnit(id, Import.FIRST, definer, table.definerEntry(id));
    }

    private static boolean isImplicit(Namespace library, String name) {
        return library.settings.runtime() != RuntimeUse.NONE
                && library.format.runtime().find(name, RuntimeUse.MINIMAL, true) != null;
    }

    private @Nullable Import standardName(Namespace library, int id, String name) {
        MemorySegment fixed = library.standardNames.addressOf(name);
        if (fixed != null) {
            return Import.fromSegment(id, Import.FIRST, "the platform", fixed);
        }
        String helper = library.standardNames.helperOf(name);
        if (helper == null) {
            return null;
        }
        Import binding = helper.isEmpty()
                ? new Import(id, Import.FIRST, "the linker", 0)
                : inRuntime(library, id, helper, library.settings.runtime(), true);
        return binding == null ? null : binding.asPerUnit();
    }

    /** A shared library declares the default version of a name without the version. */
    private static @Nullable Import versioned(Namespace library, int id, String name) {
        int mark = library.units.sharedLibraries.isEmpty()
                ? -1
                : name.indexOf(library.format.platform().versionMark());
        int plain = mark <= 0 ? Names.ABSENT : library.table.names.find(name.substring(0, mark));
        LinkUnit definer = plain == Names.ABSENT ? null : library.table.definer(plain);
        if (definer == null || !definer.isSharedLibrary()) {
            return null;
        }
        return Import.versioned(id, definer, library.table.definerEntry(plain), name);
    }

    private @Nullable Import inLinkOrder(Namespace library, int id, String name, boolean strong) {
        for (LinkOrder.Entry searched : library.linkOrder.entries()) {
            Namespace other = searched.local();
            if (other != null) {
                Import binding = other.isClosed() ? null : inLibrary(other, id, searched.rank(), name, strong);
                if (binding != null) {
                    return binding;
                }
                continue;
            }
            Optional<MemorySegment> answer = answers.answer(searched, name);
            if (answer == null) {
                return Import.missing(id); // For now: the batch is sought again once the lookup has been asked.
            }
            if (answer.isPresent()) {
                return Import.fromSegment(id, searched.rank(), "a symbol lookup", answer.get());
            }
        }
        return null;
    }

    private static @Nullable Import inLibrary(Namespace other, int id, int rank, String name, boolean strong) {
        int theirs = other.exportedId(name);
        if (!other.exports(theirs)) {
            return null;
        }
        ArchiveSearch archives = LinkLine.of(other).archives;
        archives.settle();
        LinkUnit definer = strong ? archives.demand(theirs) : other.table.definer(theirs);
        return definer == null || !other.exports(theirs)
                ? null
                : Import.fromUnit(id, rank, definer, other.table.definerEntry(theirs));
    }

    private static @Nullable Import inRuntime(Namespace library, int id, String name, RuntimeUse use, boolean strong) {
        Supply supply = use == RuntimeUse.NONE || !library.format.hasPlatform()
                ? null
                : library.format.runtime().find(name, use, !strong);
        if (supply == null) {
            return null;
        }
        String adapter = supply.adapter();
        return supply.library() instanceof Namespace.Face face
                ? inLibrary(
                        face.namespace(), id, Import.LAST, adapter == null ? name : adapter, strong || adapter != null)
                : new Import(id, Import.LAST, RUNTIME, supply.address());
    }
}
