package dev.tenon.core.bind;

import dev.tenon.core.lifetime.CallGate;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Implements an interface of a module that lets no other define a class for it. Only the JDK's proxies can. */
final class ProxyClass implements Implementation {
    private static final MethodType GENERIC = MethodType.methodType(Object.class, Object.class, Object[].class);
    private static final int NOT_BOUND = -1;

    private final Class<?> type;
    private final List<MethodHandle> calls = new ArrayList<>();
    private final Map<String, Integer> indexByKey = new HashMap<>();
    private final Map<Method, Integer> indexByMethod = new ConcurrentHashMap<>();

    ProxyClass(Class<?> type, List<BoundMethod> methods, List<MethodHandle> exactCalls) {
        this.type = type;
        for (Method method : type.getMethods()) {
            if (method.isDefault()) {
                checkCanCall(method);
            }
        }
        for (int i = 0; i < methods.size(); i++) {
            MethodType methodType = methods.get(i).type;
            indexByKey.put(BoundMethod.keyOf(methods.get(i).name, methodType), i);
            calls.add(exactCalls
                    .get(i)
                    .asSpreader(Object[].class, methodType.parameterCount())
                    .asType(GENERIC));
        }
    }

    /** A proxy hands default methods to its handler too, and the JDK runs them only for a caller with access. */
    private void checkCanCall(Method method) {
        Class<?> owner = method.getDeclaringClass();
        try {
            ProxyClass.class.getModule().addReads(owner.getModule());
            var _ = MethodHandles.lookup().accessClass(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException(
                    "cannot bind " + type.getName() + ": its default method " + method.getName()
                            + " is out of reach, since " + owner.getModule() + " does not open "
                            + owner.getPackageName() + " to dev.tenon.core",
                    e);
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // It implements equals.
    public Object newInstance(Object label, Object[] gates, Object[] callees) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            int index = indexOf(method);
            if (index == NOT_BOUND) {
                return method.isDefault()
                        ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : switch (method.getName()) {
                            case "equals" -> (Object) (proxy == arguments[0]);
                            case "hashCode" -> System.identityHashCode(proxy);
                            default -> label.toString();
                        };
            }
            CallGate gate = (CallGate) gates[index];
            gate.enter();
            try {
                return (Object) calls.get(index).invokeExact(callees[index], arguments);
            } finally {
                gate.leave();
            }
        };
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    private int indexOf(Method method) {
        Integer known = indexByMethod.get(method);
        if (known == null) {
            known = indexByKey.getOrDefault(BoundMethod.keyOf(method), NOT_BOUND);
            indexByMethod.put(method, known);
        }
        return known;
    }
}
