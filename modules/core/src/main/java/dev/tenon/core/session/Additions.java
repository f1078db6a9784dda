package dev.tenon.core.session;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.input.FileInUse;
import dev.tenon.core.input.InputExpander;
import dev.tenon.core.input.LibrarySearch;
import dev.tenon.core.input.Piece;
import dev.tenon.core.input.Synthetic;
import dev.tenon.core.lifetime.LibraryLife;
import dev.tenon.core.line.LinkLine;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Origin;
import dev.tenon.core.live.Replaceable;
import dev.tenon.core.lto.Inlining;
import dev.tenon.core.lto.TieredText;
import dev.tenon.core.support.Options.ForInput;
import dev.tenon.core.support.Options.InputFlag;
import dev.tenon.core.support.Pinning;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.Namespace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what a user adds to one library, and appends it to the link line. */
final class Additions {
    private final LinkSession session;
    private final Namespace library;

    Additions(LinkSession session, Namespace library) {
        this.session = session;
        this.library = library;
    }

    SessionUnit add(Path file, ForInput options) {
        return Pinning.isNeeded()
                ? Pinning.call(() -> readAndAppend(file.toString(), file, null, options))
                : readAndAppend(file.toString(), file, null, options);
    }

    SessionUnit add(Input bytes, ForInput options) {
        return Pinning.isNeeded()
                ? Pinning.call(() -> readAndAppend(bytes.origin().file(), null, bytes, options))
                : readAndAppend(bytes.origin().file(), null, bytes, options);
    }

    /** For definitions that need no reading. */
    SessionUnit add(String name, Definitions definitions) {
        List<Piece> pieces = List.of(Piece.of(Origin.of(name), definitions, ForInput.DEFAULT));
        AddedInput input = new AddedInput(library, name, ForInput.DEFAULT, List.of(), List.of());
        return Pinning.isNeeded()
                ? Pinning.callRepeatable(() -> append(input.again(), pieces, null))
                : append(input, pieces, null);
    }

    /** What {@code -l} would add. */
    SessionUnit addLibrary(String name, ForInput options) {
        return Pinning.isNeeded() ? Pinning.call(() -> findAndAdd(name, options)) : findAndAdd(name, options);
    }

    private SessionUnit findAndAdd(String name, ForInput options) {
        checkUsable();
        Path file = new LibrarySearch(library.format).findLibrary(Origin.NONE, name, options.has(InputFlag.STATIC));
        return file == null ? add("-l" + name, Synthetic.addresses(Map.of())) : add(file, options);
    }

    private SessionUnit readAndAppend(String name, @Nullable Path file, @Nullable Input bytes, ForInput options) {
        checkUsable();
        InputExpander read = new InputExpander(library.format);
        TieredText tiered = options.has(InputFlag.TIERED) ? session.materializer.shortcutFor(library, options) : null;
        read.useShortcut(tiered);
        boolean appended = false;
        try {
            if (file != null) {
                read.file(file, options);
            } else {
                read.input(Objects.requireNonNull(bytes), options);
            }
            List<Piece> pieces = read.pieces();
            List<AddedInput.Observer> observers = tiered == null ? observersFor(options) : tiered.observers();
            AddedInput input = new AddedInput(library, name, options, read.files(), observers);
            SessionUnit unit = append(input, pieces, read.identity());
            appended = true;
            return unit;
        } catch (InternalError _) {
            throw FileInUse.truncated(Origin.of(name));
        } finally {
            for (int i = 0; !appended && i < read.files().size(); i++) {
                read.files().get(i).close();
            }
        }
    }

    private List<AddedInput.Observer> observersFor(ForInput options) {
        if (!options.has(InputFlag.INLINABLE) && !options.has(InputFlag.LAZY)) {
            return List.of();
        }
        List<AddedInput.Observer> observers = new ArrayList<>(2);
        if (options.has(InputFlag.INLINABLE)) {
            observers.add(Inlining.OBSERVER);
        }
        if (options.has(InputFlag.LAZY)) {
            observers.add(session.lazyCode().newObserver());
        }
        return observers;
    }

    private SessionUnit append(AddedInput first, List<Piece> pieces, @Nullable Object file) {
        for (AddedInput input = first; ; input = input.again()) {
            SessionUnit unit = new SessionUnit(input, session.unloader);
            if (tryAppend(input, pieces, file)) {
                return unit;
            }
        }
    }

    SessionReplaceableUnit addReplaceable(Input bytes, ForInput options) {
        return Pinning.isNeeded()
                ? Pinning.call(() -> appendReplaceable(bytes, options))
                : appendReplaceable(bytes, options);
    }

    private SessionReplaceableUnit appendReplaceable(Input bytes, ForInput options) {
        checkUsable();
        List<Piece> pieces = List.of(Replaceable.read(library, bytes));
        session.noteReplaceable();
        while (true) {
            Replaceable replaceable = new Replaceable(
                    library,
                    bytes.origin().file(),
                    options,
                    session.linkings,
                    session.unloader,
                    session.variablesChanging);
            SessionReplaceableUnit unit = new SessionReplaceableUnit(replaceable, session.unloader);
            if (tryAppend(replaceable.input(), pieces, null)) {
                return unit;
            }
        }
    }

    /** Returns false if the input conflicted while a close was under way, whose units keep their names until it ends. */
    private boolean tryAppend(AddedInput input, List<Piece> pieces, @Nullable Object file) {
        long closesBefore = LibraryLife.of(library).closesEnded();
        try {
            LinkLine.of(library).append(input, pieces, file);
            return true;
        } catch (LinkException failure) {
            boolean conflict = failure.problems().stream()
                    .map(Problem::kind)
                    .anyMatch(kind -> kind == Problem.Kind.DUPLICATE_SYMBOL || kind == Problem.Kind.ALREADY_BOUND);
            if (conflict
                    && (session.unloader.finishClosesIn(library)
                            || LibraryLife.of(library).closesEnded() != closesBefore)) {
                return false;
            }
            throw failure;
        }
    }

    private void checkUsable() {
        library.checkOpen();
        library.session.host.checkAlive();
    }
}
