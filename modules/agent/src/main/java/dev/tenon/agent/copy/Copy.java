package dev.tenon.agent.copy;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shared library that Tenon has loaded from memory. It stays for as long as a class loader or an arena holds it. */
public final class Copy {
    /** Those that are held, oldest first. Its monitor guards the counts too. */
    private static final List<Copy> HELD = new ArrayList<>();

    private final Object owner;
    private final String path;
    private final String soname;
    private final String loadedAs;
    private final Runnable unload;
    private int holds = 1;

    /** No copy could be had. */
    public static final class Failure extends Exception {
        private static final long serialVersionUID = 1;

        Failure(Throwable cause) {
            super(cause);
        }
    }

    private Copy(Object owner, String path, String soname, String loadedAs, Runnable unload) {
        this.owner = owner;
        this.path = path;
        this.soname = soname;
        this.loadedAs = loadedAs;
        this.unload = unload;
    }

    /** Records a library that has just been loaded, with one hold. */
    static Copy held(Object owner, String path, String soname, String loadedAs, Runnable unload) {
        Copy copy = new Copy(owner, path, soname, loadedAs, unload);
        synchronized (HELD) {
            HELD.add(copy);
        }
        return copy;
    }

    /** The name under which the system's loader finds this very copy. */
    public String loadedAs() {
        return loadedAs;
    }

    /** Holds the oldest copy with this canonical path or soname, whichever class loader asked for it. */
    public static @Nullable Copy holdAny(String name) {
        return hold(null, name);
    }

    static @Nullable Copy find(@Nullable Object owner, String name) {
        synchronized (HELD) {
            for (Copy copy : HELD) {
                if ((owner == null || owner.equals(copy.owner))
                        && (name.equals(copy.path) || name.equals(copy.soname))) {
                    return copy;
                }
            }
            return null;
        }
    }

    static @Nullable Copy hold(@Nullable Object owner, String name) {
        synchronized (HELD) {
            Copy copy = find(owner, name);
            if (copy != null) {
                copy.holds++;
            }
            return copy;
        }
    }

    public void release() {
        synchronized (HELD) {
            if (--holds > 0) {
                return;
            }
            HELD.remove(this);
        }
        unload.run();
    }
}
