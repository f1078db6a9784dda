package dev.tenon.platform.elf.executable;

import dev.tenon.host.CodeMemory.Pool;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.StartStep;
import dev.tenon.jitlink.layout.StartStep.Action;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Turns the parts' steps at start into the three arrays of functions that the system runs. */
final class StartArrays {
    final List<Long> early = new ArrayList<>();
    final List<Long> constructors = new ArrayList<>();

    /** They run from the last to the first. */
    final List<Long> destructors = new ArrayList<>();

    /** The C runtime's parts start first. */
    StartArrays(ProgramImage image) {
        for (PartLink link : image.links().reversed()) {
            for (StartStep step : link.linked.steps) {
                Action action = step.action();
                List<Long> array = action == Action.PREINIT
                        ? early
                        : action == Action.CALL || action == Action.CALL_EACH ? constructors : destructors;
                if (action == Action.RESOLVE) {
                    image.relocations.addResolver(step.detail(), step.address());
                } else if (action == Action.CALL || action == Action.AT_EXIT) {
                    array.add(step.address());
                } else if (step.size() > 0) {
                    ByteBuffer functions = image.memory.at(step.address());
                    for (long at = 0; at < step.size(); at += Long.BYTES) {
                        array.add(functions.getLong());
                    }
                }
            }
        }
    }

    static ImageBlock place(List<Long> functions, ImageMemory memory) {
        ImageBlock array = memory.allocate(Pool.CONSTANTS, (long) functions.size() * Long.BYTES, Long.BYTES);
        ByteBuffer out = array.bytes();
        for (long function : functions) {
            out.putLong(function);
        }
        return array;
    }
}
