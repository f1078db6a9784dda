package dev.tenon.core.lifetime;

import dev.tenon.core.Lease;
import dev.tenon.core.support.Progress;
import dev.tenon.core.symbols.AddedInput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What keeps one input from closing, and what ends with it. Guarded by the session's {@link Progress}. */
public final class InputLife {
    final Scope scope = new Scope();
    final Leases leases;
    final List<Holder> holders = new ArrayList<>(0);
    final List<Runnable> whenFreed = new ArrayList<>(0);
    /** Whether a lookup has returned one of its addresses. */
    boolean handedOut;

    private final AddedInput input;

    /** Something outside the session that has some of an input's addresses, until it says otherwise. */
    public interface Holder {
        /** Completes "cannot close a.o: ". */
        String reason();

        boolean uses(String name);
    }

    private InputLife(AddedInput input) {
        this.input = input;
        leases = new Leases(input.library, LibraryLife.of(input.library).postponed);
    }

    /** Takes the session's Progress. */
    public static InputLife of(AddedInput input) {
        synchronized (input.library.session.progress) {
            InputLife life = input.attached(InputLife.class);
            if (life == null) {
                life = new InputLife(input);
                input.attach(life);
            }
            return life;
        }
    }

    /** Whether an input or its library is leased. Needs the session's Progress. */
    public static boolean isLeased(AddedInput input) {
        InputLife life = input.attached(InputLife.class);
        return (life != null && life.leases.any())
                || LibraryLife.of(input.library).leases.any();
    }

    public Lease lease() {
        synchronized (input.library.session.progress) {
            input.checkOpen();
            LibraryLife.of(input.library).checkUsable();
            return leases.take();
        }
    }

    /** Null if the input is closing. */
    public @Nullable Lease leaseIfOpen() {
        synchronized (input.library.session.progress) {
            return input.isOpen() ? leases.take() : null;
        }
    }

    public void addHolder(Holder holder) {
        synchronized (input.library.session.progress) {
            holders.add(holder);
        }
    }

    public void removeHolder(Holder holder) {
        synchronized (input.library.session.progress) {
            holders.remove(holder);
        }
    }

    /** Whether a holder has the address of this name. */
    public boolean isHeld(String name) {
        synchronized (input.library.session.progress) {
            for (Holder holder : holders) {
                if (holder.uses(name)) {
                    return true;
                }
            }
            return false;
        }
    }

    /** Has an action run once the input has closed, and none of its code can be called. Says whether it is open. */
    public boolean whenFreed(Runnable action) {
        synchronized (input.library.session.progress) {
            return input.isOpen() && whenFreed.add(action);
        }
    }
}
