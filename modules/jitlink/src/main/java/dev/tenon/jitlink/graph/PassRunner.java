package dev.tenon.jitlink.graph;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.Origin;
import dev.tenon.core.spi.GraphObject;
import dev.tenon.core.spi.LinkGraph;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.LinkPass.Stage;
import dev.tenon.host.Target;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.layout.StartStep;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs the passes over one part, each stage once, and is the graph that they see. */
public final class PassRunner implements LinkGraph {
    final Target target;
    private final Batch.Part part;
    private final List<PlacedObject> placed;
    private final List<BuiltIn> builtIn;
    private final boolean trial;
    private final BitSet havingRun = new BitSet();
    private final List<StartAction> atStart = new ArrayList<>(0);

    private List<ObjectView> views = List.of();
    private @Nullable Stage stage;
    private @Nullable PartLink link;
    private volatile @Nullable Thread running;
    private Hooks.@Nullable Owner plugin;

    /** A platform's own pass. It reports bad input with a {@code LinkException}. */
    public record BuiltIn(Stage stage, LinkPass pass) {}

    private record StartAction(PlacedObject object, Hooks.@Nullable Owner plugin, Runnable action) implements Runnable {
        @Override
        public void run() {
            try {
                action.run();
            } catch (RuntimeException | Error thrown) {
                if (plugin == null) {
                    throw thrown;
                }
                throw plugin.failure(object.unit.origin(), thrown);
            }
        }
    }

    public PassRunner(Target target, Batch.Part part, List<PlacedObject> placed, List<BuiltIn> builtIn, boolean trial) {
        this.target = target;
        this.part = part;
        this.placed = placed;
        this.builtIn = builtIn;
        this.trial = trial;
    }

    /** Runs a stage's passes, unless that has been done. */
    public void advanceTo(Stage next, @Nullable PartLink laidOut) {
        if (stage != null && stage.compareTo(next) >= 0) {
            return;
        }
        stage = next;
        link = laidOut;
        for (Hooks.Pass pass : part.passes()) {
            if (pass.stage() == next) {
                run(pass.callback(), pass.owner());
                havingRun.set(pass.id());
            }
        }
        for (BuiltIn pass : builtIn) {
            if (pass.stage() == next) {
                run(pass.pass(), null);
            }
        }
        if (next == Stage.AFTER_FIX_UP) {
            handOver();
        }
    }

    private void run(LinkPass pass, Hooks.@Nullable Owner owner) {
        plugin = owner;
        running = Thread.currentThread();
        try {
            pass.run(this);
        } catch (Throwable thrown) {
            Origin library = Origin.of(part.library().name());
            if (owner != null) {
                throw owner.failure(library, thrown);
            } else if (thrown instanceof VirtualMachineError notTheInputsFault) {
                throw notTheInputsFault;
            }
            throw thrown instanceof LinkException known
                    ? known
                    : library.error(Problem.Kind.UNIT_FAILED, "could not be linked: " + thrown, thrown);
        } finally {
            running = null;
        }
    }

    /** What passes have left goes to the images, which outlive the graph. */
    private void handOver() {
        for (ObjectView view : views) {
            view.handOver();
        }
        List<StartStep> steps = new ArrayList<>();
        for (StartAction action : atStart) {
            steps.add(StartStep.running(action.object().image(), action));
        }
        link().linked.addFirstSteps(steps);
    }

    /** The link has failed. */
    public void abandon() {
        for (int i = 0; i < views.size(); i++) {
            views.get(i).abandon();
        }
    }

    /** The plugin whose pass is running; null for a platform's. */
    Hooks.@Nullable Owner plugin() {
        return plugin;
    }

    PartLink link() {
        return Objects.requireNonNull(link);
    }

    void atStart(PlacedObject object, Runnable action) {
        atStart.add(new StartAction(object, plugin, action));
    }

    /** The input may be unmapped, and the memory someone else's, once the pass has returned. */
    void checkRunning() {
        if (!Thread.currentThread().equals(running)) {
            throw new IllegalStateException("a link graph is valid only during a pass, and on its thread");
        }
    }

    boolean hasReached(Stage wanted) {
        checkRunning();
        return Objects.requireNonNull(stage).compareTo(wanted) >= 0;
    }

    void checkBefore(Stage limit, String change) {
        if (hasReached(limit)) {
            throw new IllegalStateException("a pass cannot " + change + " at " + stage);
        }
    }

    @Override
    public Library library() {
        return part.library();
    }

    @Override
    public String format() {
        return part.platform().format();
    }

    @Override
    public boolean isTrial() {
        return trial;
    }

    @Override
    public List<GraphObject> objects() {
        checkRunning();
        if (views.isEmpty()) {
            views = new ArrayList<>(placed.size());
            for (PlacedObject object : placed) {
                views.add(new ObjectView(this, object));
            }
        }
        return Collections.unmodifiableList(views);
    }

    @Override
    public boolean hasRun(int pass) {
        return pass >= 0 && havingRun.get(pass);
    }
}
