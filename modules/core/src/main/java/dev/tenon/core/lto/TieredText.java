package dev.tenon.core.lto;

import dev.tenon.core.LinkException;
import dev.tenon.core.input.InputReader;
import dev.tenon.core.link.Compiler;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Input;
import dev.tenon.core.support.Options.ForInput;
import dev.tenon.core.support.Options.InputFlag;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Compiles one tiered input of text as it is added. LLVM has to read it then anyway, and the way through bitcode would make a
 * small kernel take half as long again.
 */
public final class TieredText implements InputReader.Shortcut, AddedInput.Observer {
    private final Namespace library;
    private final Tiering tiering;

    private TieredUnit.@Nullable Source source;
    private Map<String, String> signatures = Map.of();

    TieredText(Namespace library, Tiering tiering) {
        this.library = library;
        this.tiering = tiering;
    }

    /** Whether nothing else needs the bitcode of an input with these options. */
    static boolean suits(Namespace library, ForInput options) {
        if (options.has(InputFlag.LAZY)
                || options.has(InputFlag.INLINABLE)
                || options.has(InputFlag.AS_MEMBER)
                || library.format.reader.compilerSettings.mayChangeNames()) {
            return false;
        }
        try (Hooks hooks = library.format.hooks()) {
            return hooks.irTransforms().isEmpty();
        }
    }

    @Override
    public @Nullable Definitions compile(Compiler.Module text) {
        TieredUnit.Source numbered;
        library.lockToChange();
        try {
            if (!TieredUnit.mayBeIn(library)) {
                return null;
            }
            numbered = TieredUnit.number(library, text);
        } finally {
            library.lock.unlock();
        }
        InputReader reader = library.format.reader;
        Compiler.Compiled quick;
        try {
            quick = reader.compileText(numbered.quickJob());
        } catch (LinkException failure) {
            Compilation.throwUnlessOptimizingMayHelp(failure);
            return null;
        }
        if (quick == null) {
            return null;
        }
        source = numbered;
        signatures = quick.signatures();
        return reader.readObject(Input.of(text.origin(), quick.object()));
    }

    /** For the input, once it has been read. */
    public List<AddedInput.Observer> observers() {
        return source == null ? List.of() : List.of(this);
    }

    @Override
    public void beforeDeclaring(LinkUnit unit) {
        TieredUnit.Source own = source;
        if (own != null && !unit.hasAttachments()) { // The optimized version has one.
            unit.setSignatures(signatures);
            tiering.watch(new TieredUnit(unit, own));
        }
    }
}
