package dev.tenon.core.spi;

import dev.tenon.core.Library;
import java.util.List;

/**
 * The objects of one library that are being linked together. It is a view of their bytes: a part of it is made when it
 * is asked for, and a change is kept beside the input, which stays as it was.
 *
 * <p>Only Tenon implements the graph and its parts. They are valid on the thread of the pass that got them, until that
 * pass returns. A link that finds that it needs other addresses is given up, and its passes run again on a new graph.
 *
 * <p>A change that comes too late for the {@linkplain LinkPass.Stage stage} throws {@link IllegalStateException}. An
 * offset outside its section throws {@link IndexOutOfBoundsException}. A part of another object, or a kind, size,
 * alignment or relocation type that cannot be had, throws {@link IllegalArgumentException}.
 */
public interface LinkGraph {
    /** The library that the objects belong to. */
    Library library();

    /** Their {@linkplain Platform#format format}. */
    String format();

    /** Whether this is only a {@linkplain Library#check check}, so that no code will run. */
    boolean isTrial();

    /** The objects, in link order. */
    List<GraphObject> objects();

    /** Whether the pass with this {@linkplain PluginContext#idOf id} has run on this graph. */
    boolean hasRun(int pass);
}
