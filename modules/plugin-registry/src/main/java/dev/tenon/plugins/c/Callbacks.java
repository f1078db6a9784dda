package dev.tenon.plugins.c;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.spi.DefinitionGenerator;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.LinkPass;
import dev.tenon.core.spi.PluginContext;
import dev.tenon.core.spi.Transform;
import dev.tenon.plugins.c.Answers.EventKind;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes one plugin's function pointers into Java callbacks. */
final class Callbacks {
    private static final FunctionDescriptor THREE_WORDS = FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG);

    final PluginContext context;
    final HostTable table;

    private final Library library;
    private final Map<Long, MethodHandle> functions = new HashMap<>();

    Callbacks(Library library, PluginContext context, HostTable table) {
        this.library = library;
        this.context = context;
        this.table = table;
    }

    void install(long function) {
        if (function == 0) {
            throw new CallbackFailure("it has no install function", null);
        }
        action(function, table.address()).run();
    }

    Runnable action(long function, long data) {
        MethodHandle target = guarded(function);
        return () -> {
            try (Call call = new Call(this, Call.Role.OTHER)) {
                table.serve(call, target, data, 0, 0);
            }
        };
    }

    LinkPass pass(long function, long data) {
        MethodHandle target = guarded(function);
        return graph -> {
            try (Call call = new Call(this, Call.Role.OTHER)) {
                table.serve(call, target, data, call.handles.of(graph), 0);
            }
        };
    }

    DefinitionGenerator generator(long function, long data) {
        MethodHandle target = guarded(function);
        return (asking, name) -> {
            try (Call call = new Call(this, Call.Role.GENERATOR)) {
                table.serve(call, target, data, call.handles.of(asking), call.answers.text(name));
                return Optional.ofNullable(call.supplied());
            }
        };
    }

    Transform transform(long function, long data) {
        MethodHandle target = guarded(function);
        return (name, bytes) -> {
            try (Call call = new Call(this, Call.Role.TRANSFORM)) {
                table.serve(call, target, data, call.answers.text(name), call.answers.bytes(bytes));
                return call.supplied() instanceof DefinitionGenerator.Code code ? code.bytes() : bytes;
            }
        };
    }

    LinkListener listener(long function, long data) {
        return new Listener(guarded(function), data);
    }

    /** A guarded handle stops a C++ exception. */
    private synchronized MethodHandle guarded(long function) {
        return functions.computeIfAbsent(
                Arguments.pointer(function),
                _ -> library.guardedDowncall(MemorySegment.ofAddress(function), THREE_WORDS));
    }

    private final class Listener implements LinkListener {
        private final MethodHandle target;
        private final long data;

        Listener(MethodHandle target, long data) {
            this.target = target;
            this.data = data;
        }

        @Override
        public void linked(Event event) {
            tell(EventKind.LINKED, event, null);
        }

        @Override
        public void checked(Event event) {
            tell(EventKind.CHECKED, event, null);
        }

        @Override
        public void initialized(Event event) {
            tell(EventKind.INITIALIZED, event, null);
        }

        @Override
        public void failed(Event event, LinkException failure) {
            tell(EventKind.FAILED, event, failure.getMessage());
        }

        @Override
        public void unloaded(Event event) {
            tell(EventKind.UNLOADED, event, null);
        }

        private void tell(EventKind kind, Event event, @Nullable String failure) {
            try (Call call = new Call(Callbacks.this, Call.Role.OTHER)) {
                table.serve(call, target, data, call.answers.event(kind, event, failure), 0);
            }
        }
    }
}
