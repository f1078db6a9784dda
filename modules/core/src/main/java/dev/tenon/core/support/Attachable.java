package dev.tenon.core.support;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An object on which later layers keep state of their own, so that its own layer need not know them. */
public abstract class Attachable extends Identity {
    private volatile Object @Nullable [] attachments;

    protected Attachable() {}

    /** One thread at a time may attach. Any may read. */
    public final void attach(Object attachment) {
        Object[] before = attachments;
        Object[] after = before == null ? new Object[1] : Arrays.copyOf(before, before.length + 1);
        after[after.length - 1] = attachment;
        attachments = after;
    }

    /** Asking this first spares a fresh JVM the loading of an attachment's class. */
    public final boolean hasAttachments() {
        return attachments != null;
    }

    public final <T> @Nullable T attached(Class<T> type) {
        Object[] all = attachments;
        for (int i = 0; all != null && i < all.length; i++) {
            if (type.isInstance(all[i])) {
                return type.cast(all[i]);
            }
        }
        return null;
    }
}
