package dev.tenon.core.symbols;

import dev.tenon.core.Problem;
import dev.tenon.core.input.FileInUse;
import dev.tenon.core.support.Attachable;
import dev.tenon.core.support.Options.ForInput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Everything that one call added to a library. It opens and closes as a whole. */
public final class AddedInput extends Attachable {
    public final Namespace library;
    public final ForInput options;
    /** The features that have a say in its units. */
    public final List<Observer> observers;
    /** Its objects. Extracted members are with their archives. Guarded by the link lock. */
    public final List<LinkUnit> units = new ArrayList<>(1);

    private final String name;
    private final List<FileInUse> files;
    /** The turn of the link lock in which its files were last found unchanged. */
    private long checkedIn;

    private volatile @Nullable CloseUnderWay close;
    private volatile boolean closed;

    /** Told of each unit of an input, under the link lock. */
    public interface Observer {
        default void beforeDeclaring(LinkUnit unit) {}

        default void afterDeclaring(LinkUnit unit) {}

        /** Whether it is told of the libraries that the input asks for, too. */
        default boolean isInherited() {
            return false;
        }
    }

    /** Takes over the files that were opened to read the input. */
    public AddedInput(
            Namespace library, String name, ForInput options, List<FileInUse> files, List<Observer> observers) {
        this.library = library;
        this.name = name;
        this.options = options;
        this.files = files;
        this.observers = observers;
    }

    /** The same input for another attempt, after one that was taken back. */
    public AddedInput again() {
        return new AddedInput(library, name, options, files, observers);
    }

    public String name() {
        return name;
    }

    /** Comes before its files are read. Needs the link lock, and looks once for each turn of it. */
    public void checkFilesOnce() {
        if (checkedIn != library.lock.turn()) {
            checkFiles();
            checkedIn = library.lock.turn();
        }
    }

    /** Throws if what has been read from its files may be a mixture of two versions. */
    public void checkFiles() {
        for (int i = 0; i < files.size(); i++) {
            files.get(i).checkUnchanged();
        }
    }

    public void closeFiles() {
        for (int i = 0; i < files.size(); i++) {
            files.get(i).close();
        }
    }

    /** The close that has taken it, until that has ended. */
    public @Nullable CloseUnderWay closeUnderWay() {
        return close;
    }

    public void setCloseUnderWay(@Nullable CloseUnderWay underWay) {
        close = underWay;
    }

    public boolean isOpen() {
        return close == null && !closed;
    }

    /** Whether its names have gone. */
    public boolean isClosed() {
        return closed;
    }

    public void markClosed() {
        closed = true;
    }

    public void checkOpen() {
        if (!isOpen()) {
            throw new IllegalStateException(Problem.printable(name) + " is closed");
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
