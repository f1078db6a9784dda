package dev.tenon.core.lto;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.batch.Producer;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.support.Interrupts;
import dev.tenon.core.support.Options.InputFlag;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Compiles one module by itself. */
final class Compilation extends Producer {
    private final Compiler.Job job;
    private final boolean cancellable;

    private final @Nullable Tiering tiering;
    private final @Nullable TieredUnit tiered;

    /**
     * The unit's references must have been resolved.
     *
     * @param tiering null unless the unit {@linkplain #isTiered is tiered}
     */
    Compilation(LinkUnit unit, boolean cancellable, @Nullable Tiering tiering) {
        super(unit);
        this.cancellable = cancellable;
        Intermediate source = (Intermediate) unit.definitions();
        List<LinkUnit> helpers = Inlining.helpersOf(List.of(unit));
        boolean replaceable = unit.succession() != null;
        job = new Compiler.Job(
                List.of(source.module()), Inlining.modulesOf(helpers), null, List.of(), replaceable, null);
        this.tiering = tiering;
        tiered = tiering == null ? null : new TieredUnit(unit, TieredUnit.number(unit.library, source.module()));
        Inlining.note(unit, source, helpers);
    }

    static boolean isTiered(LinkUnit unit) {
        return unit.input.options.has(InputFlag.TIERED)
                && unit.succession() == null
                && TieredUnit.mayBeIn(unit.library);
    }

    /** The names that a unit defines and does not win. Needs the link lock. */
    static Set<String> overriddenIn(LinkUnit unit) {
        Set<String> names = new TreeSet<>();
        for (int entry = 0; entry < unit.entries(); entry++) {
            if (unit.defines(entry) && !unit.wins(entry)) {
                names.add(unit.nameOf(entry));
            }
        }
        return names;
    }

    @Override
    protected Definitions produce() {
        Definitions quick = tiered == null ? null : compileQuickly(tiered.quickJob());
        if (quick == null || tiered == null || tiering == null) {
            return compile(unit.library, job, cancellable);
        }
        Definitions object = unit.library.format.adapt(quick, job.origin());
        tiering.watch(tiered);
        return object;
    }

    /** Null if the module is to be optimized from the start. */
    private @Nullable Definitions compileQuickly(Compiler.Job quick) {
        InputReader reader = unit.library.format.reader;
        try {
            return cancellable
                    ? reader.compileQuickly(quick)
                    : Interrupts.shield("tenon-compile", () -> Optional.ofNullable(reader.compileQuickly(quick)))
                            .orElse(null);
        } catch (LinkException failure) {
            throwUnlessOptimizingMayHelp(failure);
            return null;
        }
    }

    /** Some IR compiles only when it is optimized, as for an operand that must become a constant. */
    static void throwUnlessOptimizingMayHelp(LinkException failure) {
        if (failure.problems().getFirst().kind() != Problem.Kind.UNIT_FAILED) {
            throw failure;
        }
    }

    /** What the compiler makes goes the way of any other object. */
    static Definitions compile(Namespace library, Compiler.Job job, boolean cancellable) {
        InputReader reader = library.format.reader;
        // Nothing interrupts a program's threads, and a new one would take signals that the program has blocked.
        Definitions object = cancellable || library.session.program() != null
                ? reader.compile(job)
                : Interrupts.shield("tenon-compile", () -> reader.compile(job));
        return library.format.adapt(object, job.origin());
    }
}
