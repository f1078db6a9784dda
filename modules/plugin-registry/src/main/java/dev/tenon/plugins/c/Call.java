package dev.tenon.plugins.c;

import dev.tenon.core.Library;
import dev.tenon.core.spi.DefinitionGenerator;
import dev.tenon.core.spi.DefinitionGenerator.Definition;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One callback that is under way: what it has been given, what it has supplied, and its first error. */
final class Call implements AutoCloseable {
    enum Role {
        GENERATOR,
        TRANSFORM,
        OTHER
    }

    final Callbacks callbacks;
    final Handles handles = new Handles();
    final Answers answers;

    final Arguments arguments;
    private final Arena arena;
    private final Role role;
    private @Nullable Definition supplied;
    private @Nullable CallbackFailure failure;

    Call(Callbacks callbacks, Role role) {
        this.callbacks = callbacks;
        this.role = role;
        arena = callbacks.table.process.confinedArena();
        arguments = new Arguments(callbacks.table.process);
        answers = new Answers(arena, handles);
    }

    void fail(String message, @Nullable Throwable cause) {
        if (failure == null) {
            failure = new CallbackFailure(message, cause);
        }
    }

    long error() {
        return answers.text(failure == null ? null : failure.getMessage());
    }

    void throwIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }

    long find(Library library, String name) {
        checkRole(role == Role.GENERATOR, "a generator");
        return library.find(name).orElse(MemorySegment.NULL).address();
    }

    void supplyAddress(long address) {
        checkRole(role == Role.GENERATOR, "a generator");
        supply(new DefinitionGenerator.Address(MemorySegment.ofAddress(Arguments.pointer(address))));
    }

    void supplyBytes(byte[] bytes) {
        checkRole(role != Role.OTHER, "a generator or a transform");
        supply(new DefinitionGenerator.Code(bytes));
    }

    @Nullable
    Definition supplied() {
        return supplied;
    }

    private void supply(Definition definition) {
        if (supplied != null) {
            throw new IllegalStateException("this callback has supplied its result already");
        }
        supplied = definition;
    }

    private static void checkRole(boolean allowed, String who) {
        if (!allowed) {
            throw new IllegalStateException("only " + who + " can call it");
        }
    }

    @Override
    public void close() {
        arena.close();
    }
}
