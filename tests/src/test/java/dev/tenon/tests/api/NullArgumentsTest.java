package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.ExportOption;
import dev.tenon.core.Inspection;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Plugins;
import dev.tenon.core.ReplaceableUnit;
import dev.tenon.core.Session;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The package's documentation promises a {@link NullPointerException}, at once, for every null argument. */
class NullArgumentsTest extends SessionFixture {
    private final Map<Class<?>, Object> samples = new HashMap<>();
    private final List<String> lenient = new ArrayList<>();

    @Test
    void everyMethodRefusesNullInEveryPlace() throws IOException, IllegalAccessException {
        Path object = c("f", "void f(void) {}", "-fPIC");
        ReplaceableUnit unit = library.addReplaceable(object);
        samples.putAll(Map.of(
                String.class, "f",
                Path.class, object,
                URL.class, object.toUri().toURL(),
                byte[].class, bytes(object),
                MemorySegment.class, library.findOrThrow("f"),
                FunctionDescriptor.class, FunctionDescriptor.ofVoid(),
                MethodHandle.class, MethodHandles.empty(MethodType.methodType(void.class)),
                MethodHandles.Lookup.class, MethodHandles.lookup(),
                Consumer.class, (Consumer<Throwable>) _ -> {},
                Session.class, session));
        samples.putAll(Map.of(
                List.class,
                List.of(new byte[0]),
                Collection.class,
                List.of("f"),
                SymbolState.class,
                SymbolState.READY,
                ReplaceableUnit.StaticData.class,
                ReplaceableUnit.StaticData.KEPT,
                Class.class,
                getClass(),
                long.class,
                1L));

        tryEachMethod(Session.Builder.class, Session.builder());
        tryEachMethod(Plugins.class, session.plugins());
        tryEachMethod(PluginSource.class, PluginSource.builtIn("perf"));
        tryEachMethod(ReplaceableUnit.class, unit);
        tryEachMethod(Library.class, library);
        tryEachMethod(Session.class, session);
        for (Class<?> factories : List.of(LibraryOption.class, ExportOption.class, Inspection.class)) {
            tryEachMethod(factories, null);
        }
        assertThat(lenient).isEmpty();
        assertThat(library.symbols()).extracting(Symbol::name).containsExactly("f");
    }

    private void tryEachMethod(Class<?> type, Object receiver) throws IllegalAccessException {
        for (Method method : type.getMethods()) {
            Class<?>[] types = method.getParameterTypes();
            for (int place = 0;
                    place < types.length && (receiver != null || Modifier.isStatic(method.getModifiers()));
                    place++) {
                if (types[place].isPrimitive()) {
                    continue;
                }
                Object[] arguments = Arrays.stream(types).map(this::sampleOf).toArray();
                arguments[place] = null;
                try {
                    method.invoke(receiver, arguments);
                    lenient.add(method + " accepts null at " + place);
                } catch (InvocationTargetException e) {
                    if (!(e.getCause() instanceof NullPointerException)) {
                        lenient.add(method + " answers null at " + place + " with " + e.getCause());
                    }
                }
            }
        }
    }

    private Object sampleOf(Class<?> type) {
        return type.isArray() && type != byte[].class ? Array.newInstance(type.componentType(), 0) : samples.get(type);
    }
}
