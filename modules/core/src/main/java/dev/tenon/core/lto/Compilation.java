package dev.tenon.core.lto;

import dev.tenon.core.batch.Producer;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Intermediate;
import dev.tenon.core.support.Interrupts;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.List;

/** Compiles one module by itself. */
final class Compilation extends Producer {
    private final Compiler.Job job;
    private final boolean cancellable;

    /** The unit's references must have been resolved. */
    Compilation(LinkUnit unit, boolean cancellable) {
        super(unit);
        this.cancellable = cancellable;
        Intermediate source = (Intermediate) unit.definitions();
        List<LinkUnit> helpers = Inlining.helpersOf(List.of(unit));
        boolean replaceable = unit.succession() != null;
        job = new Compiler.Job(List.of(source.module()), Inlining.modulesOf(helpers), null, List.of(), replaceable);
        Inlining.note(unit, source, helpers);
    }

    @Override
    protected Definitions produce() {
        return compile(unit.library, job, cancellable);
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
