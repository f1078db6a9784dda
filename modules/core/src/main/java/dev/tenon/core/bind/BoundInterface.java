package dev.tenon.core.bind;

import dev.tenon.core.lifetime.CallGate;
import dev.tenon.core.link.Callee;
import dev.tenon.core.symbols.Prototype.Conversions;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** An interface with the classes that implement it. Every library and session shares them. */
public final class BoundInterface {
    /**
     * Lives as long as the interface. It holds only classes of the JDK unless the interface keeps Tenon alive anyway,
     * since Tenon's class loader could otherwise never be collected.
     */
    private static final ClassValue<AtomicReference<Object>> KNOWN = new ClassValue<>() {
        @Override
        protected AtomicReference<Object> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    /** Those of interfaces that outlive Tenon. */
    private static final Set<BoundInterface> KEPT = ConcurrentHashMap.newKeySet();

    public final List<BoundMethod> methods;

    private final Class<?> type;
    private final Map<List<Object>, Implementation> implementations = new ConcurrentHashMap<>();

    private BoundInterface(Class<?> type) {
        this.type = type;
        methods = BoundMethod.allOf(type);
    }

    /** Throws {@link IllegalArgumentException} unless native functions can implement the type. */
    public static BoundInterface of(Class<?> type) {
        AtomicReference<Object> slot = KNOWN.get(type);
        Object held = slot.get();
        if ((held instanceof Reference<?> weak ? weak.get() : held) instanceof BoundInterface known) {
            return known;
        }
        BoundInterface made = new BoundInterface(type);
        ClassLoader own = BoundInterface.class.getClassLoader();
        boolean keepsTenon = isOrDescendsFrom(type.getClassLoader(), own);
        if (!slot.compareAndSet(held, keepsTenon ? made : new WeakReference<>(made))) {
            return of(type);
        } else if (!keepsTenon && isOrDescendsFrom(own, type.getClassLoader())) {
            KEPT.add(made);
        }
        return made;
    }

    private static boolean isOrDescendsFrom(@Nullable ClassLoader loader, @Nullable ClassLoader ancestor) {
        ClassLoader next = loader;
        while (next != null && !next.equals(ancestor)) {
            next = next.getParent();
        }
        return Objects.equals(next, ancestor);
    }

    /** An object of the interface. Each list has an element for each of the methods, and the callees have one style. */
    public Object implement(
            String description, List<CallGate> gates, List<Callee> callees, List<Conversions> conversions) {
        List<Object> key = new ArrayList<>(1);
        for (int i = 0; i < methods.size(); i++) {
            if (i == 0) {
                key.add(callees.getFirst().style());
            }
            if (!conversions.get(i).isNone()) {
                key.add(List.of(
                        i, conversions.get(i).otherSign(), conversions.get(i).oneBitResult()));
            }
        }
        Implementation implementation = implementations.get(key);
        if (implementation == null) {
            List<MethodHandle> calls = new ArrayList<>();
            for (int i = 0; i < methods.size(); i++) {
                calls.add(Marshalling.handleFor(methods.get(i), callees.get(i).style(), conversions.get(i)));
            }
            implementation = Implementation.of(type, methods, calls);
            implementations.put(key, implementation);
        }
        // The object keeps this alive, which nothing else does if the two class loaders are not related.
        return implementation.newInstance(new Label(description, this), gates.toArray(), callees.toArray());
    }

    /** What a bound object's {@code toString} returns. */
    private record Label(String text, BoundInterface kept) {
        @Override
        public String toString() {
            return text;
        }
    }
}
