package dev.tenon.plugins.jfr;

import dev.tenon.core.spi.LinkListener;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

@Name("dev.tenon.Step")
@Label("Link Step")
@Category("Tenon")
@Description("Some units of a library have been linked, checked, initialized or unloaded, or have failed")
final class StepEvent extends Event {
    @Label("Step")
    final String step;

    @Label("Library")
    final String library;

    @Label("Units")
    final int units;

    @Label("Elapsed")
    @Timespan
    final long elapsed;

    @Label("Failure")
    final @Nullable String failure;

    StepEvent(String step, LinkListener.Event event, @Nullable String failure) {
        this.step = step;
        library = event.library().name();
        units = event.units().size();
        elapsed = event.duration().toNanos();
        this.failure = failure;
    }
}
