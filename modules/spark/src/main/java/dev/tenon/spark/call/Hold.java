package dev.tenon.spark.call;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One thread's use of a link, which keeps the code loaded, with memory for its arguments and its results. */
final class Hold {
    final Link link;
    final Buffer results;
    Buffer arguments;

    /** Null if the link is this hold's alone. */
    private final @Nullable SharedLink shared;

    private final long task;

    private Hold(Link link, @Nullable SharedLink shared, long task) {
        this.link = link;
        this.shared = shared;
        this.task = task;
        results = link.takeBuffer();
        arguments = link.takeBuffer();
    }

    static Hold shared(Shipment shipment, long task) throws IOException, ClassNotFoundException {
        SharedLink shared = SharedLink.join(shipment, task);
        return new Hold(shared.link(), shared, task);
    }

    static Hold alone(Shipment shipment) throws IOException, ClassNotFoundException {
        return new Hold(Link.open(shipment), null, 0);
    }

    /** See {@link SharedLink#crashed}. */
    boolean crashed() {
        return shared != null && shared.crashed();
    }

    /** Leaves the arguments' memory to the function, which has kept them. */
    void lendArguments() {
        link.lend(arguments);
        arguments = link.takeBuffer();
    }

    void release() {
        link.giveBack(arguments);
        link.giveBack(results);
        if (shared == null) {
            link.close();
        } else {
            shared.leave(task);
        }
    }
}
