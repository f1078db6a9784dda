package dev.tenon.plugins.c;

import dev.tenon.core.spi.GraphSection;
import dev.tenon.core.spi.LinkPass;
import java.util.Locale;

/** The functions of {@code struct tenon_host}, in its order. New ones go at the end; plugin_table.c has room for 64. */
enum HostFunction {
    FAIL,
    ERROR,
    ARGUMENT,
    ID_OF,
    ADD_PASS,
    ADD_GENERATOR,
    ADD_OBJECT_TRANSFORM,
    ADD_IR_TRANSFORM,
    ADD_LISTENER,
    ADD_CLEANUP,
    SUPPLY_ADDRESS,
    SUPPLY_BYTES,
    LIBRARY_NAME,
    LIBRARY_FIND,
    GRAPH_INFO,
    GRAPH_OBJECT,
    GRAPH_HAS_RUN,
    OBJECT_NAME,
    OBJECT_FILE,
    OBJECT_SECTION,
    OBJECT_SYMBOL,
    OBJECT_FIND_SYMBOL,
    OBJECT_ADD_SECTION,
    OBJECT_ADD_SYMBOL,
    OBJECT_ADD_ADDRESS,
    OBJECT_AT_START,
    OBJECT_AT_RELEASE,
    SECTION_INFO,
    SECTION_CONTENTS,
    SECTION_RELOCATION,
    SECTION_KEEP,
    SECTION_DISCARD,
    SECTION_RESIZE,
    SECTION_WRITE,
    SECTION_ADD_RELOCATION,
    SYMBOL_INFO,
    SYMBOL_MOVE_TO,
    SYMBOL_BIND_TO,
    RELOCATION_INFO,
    RELOCATION_RETARGET,
    RELOCATION_REMOVE,
    OWNS_PROCESS;

    String nameInC() {
        return name().toLowerCase(Locale.ROOT);
    }

    long invoke(Call call, long a, long b, long c, long d, long e, long f) {
        Handles handles = call.handles;
        Answers answers = call.answers;
        Callbacks callbacks = call.callbacks;
        return switch (this) {
            case ERROR -> call.error();
            case ARGUMENT -> answers.text(callbacks.context.argument());
            case OWNS_PROCESS -> callbacks.context.ownsProcess() ? 1 : 0;
            case ID_OF -> callbacks.context.idOf(call.arguments.text(a));
            case LIBRARY_NAME -> answers.text(handles.library(a).name());
            case LIBRARY_FIND -> call.find(handles.library(a), call.arguments.text(b));
            case GRAPH_INFO -> answers.describe(handles.graph(a));
            case GRAPH_OBJECT -> handles.at(handles.objects(a), b);
            case GRAPH_HAS_RUN -> handles.graph(a).hasRun((int) b) ? 1 : 0;
            case OBJECT_NAME -> answers.text(handles.object(a).name());
            case OBJECT_FILE -> answers.file(a);
            case OBJECT_SECTION -> handles.at(handles.sections(a), b);
            case OBJECT_SYMBOL -> handles.at(handles.symbols(a), b);
            case OBJECT_FIND_SYMBOL ->
                handles.of(handles.object(a).symbol(call.arguments.text(b)).orElse(null));
            case OBJECT_ADD_SECTION -> {
                GraphSection.Kind kind = Arguments.choice(GraphSection.Kind.values(), c);
                yield handles.append(
                        handles.sections(a),
                        handles.object(a)
                                .addSection(
                                        call.arguments.text(b), kind, call.arguments.bytes(d, e), Arguments.size(f)));
            }
            case OBJECT_ADD_SYMBOL ->
                handles.append(
                        handles.symbols(a), handles.object(a).addSymbol(call.arguments.text(b), handles.section(c), d));
            case OBJECT_ADD_ADDRESS ->
                handles.append(handles.symbols(a), handles.object(a).addAddress(call.arguments.text(b), c));
            case SECTION_INFO -> answers.describe(handles.section(a));
            case SECTION_CONTENTS -> answers.contents(a);
            case SECTION_RELOCATION -> handles.at(handles.relocations(a), b);
            case SECTION_ADD_RELOCATION ->
                handles.append(
                        handles.relocations(a),
                        handles.section(a).addRelocation(b, call.arguments.text(c), handles.symbol(d), e));
            case SYMBOL_INFO -> answers.describe(handles.symbol(a));
            case RELOCATION_INFO -> answers.describe(handles.relocation(a));
            default -> {
                perform(call, a, b, c, d);
                yield 1;
            }
        };
    }

    /** The functions that have no answer but their success. */
    private void perform(Call call, long a, long b, long c, long d) {
        Handles handles = call.handles;
        Callbacks callbacks = call.callbacks;
        switch (this) {
            case FAIL -> call.fail(call.arguments.text(a), null);
            case ADD_PASS ->
                callbacks.context.addPass(
                        call.arguments.text(a), Arguments.choice(LinkPass.Stage.values(), b), callbacks.pass(c, d));
            case ADD_GENERATOR -> callbacks.context.addGenerator(callbacks.generator(a, b));
            case ADD_OBJECT_TRANSFORM -> callbacks.context.addObjectTransform(callbacks.transform(a, b));
            case ADD_IR_TRANSFORM -> callbacks.context.addIrTransform(callbacks.transform(a, b));
            case ADD_LISTENER -> callbacks.context.addListener(callbacks.listener(a, b));
            case ADD_CLEANUP -> callbacks.context.addCleanup(callbacks.action(a, b)::run);
            case SUPPLY_ADDRESS -> call.supplyAddress(a);
            case SUPPLY_BYTES -> call.supplyBytes(call.arguments.bytes(a, b));
            case OBJECT_AT_START -> handles.object(a).atStart(callbacks.action(b, c));
            case OBJECT_AT_RELEASE -> handles.object(a).atRelease(callbacks.action(b, c));
            case SECTION_KEEP -> handles.section(a).keep();
            case SECTION_DISCARD -> handles.section(a).discard();
            case SECTION_RESIZE -> call.answers.toChange(a).resize(Arguments.size(b));
            case SECTION_WRITE -> call.answers.toChange(a).write(Arguments.size(b), call.arguments.bytes(c, d));
            case SYMBOL_MOVE_TO -> handles.symbol(a).moveTo(handles.section(b), c);
            case SYMBOL_BIND_TO -> handles.symbol(a).bindTo(b);
            case RELOCATION_RETARGET -> handles.relocation(a).retarget(handles.symbol(b), c);
            case RELOCATION_REMOVE -> handles.relocation(a).remove();
            default -> throw new AssertionError(this);
        }
    }
}
