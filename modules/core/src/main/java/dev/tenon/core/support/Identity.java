package dev.tenon.core.support;

import java.util.concurrent.ThreadLocalRandom;

/** A short-lived key that equals only itself. An object's first identity hash is a call into the JVM, and this is not. */
public abstract class Identity {
    private final int hash = ThreadLocalRandom.current().nextInt();

    @Override
    @SuppressWarnings("EqualsHashCode") // Object's is right.
    public final int hashCode() {
        return hash;
    }
}
