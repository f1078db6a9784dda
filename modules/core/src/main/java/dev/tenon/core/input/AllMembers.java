package dev.tenon.core.input;

import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.SecondCore;
import org.jspecify.annotations.Nullable;

/** Reads every member of an archive, on two cores if there are many. */
final class AllMembers extends SecondCore.Loop {
    private static final int WORTH_A_THREAD = 8;

    private final InputReader reader;
    private final Archive archive;
    final long[] keys;
    private final @Nullable Input[] inputs;
    private final @Nullable Definitions[] objects;

    private AllMembers(InputReader reader, Archive archive, long[] keys) {
        super(keys.length);
        this.reader = reader;
        this.archive = archive;
        this.keys = keys;
        inputs = new Input[keys.length];
        objects = new Definitions[keys.length];
    }

    static AllMembers of(Archive archive, InputReader reader) {
        AllMembers all = new AllMembers(reader, archive, archive.members());
        if (all.keys.length >= WORTH_A_THREAD) {
            all.runOnBothCores();
        }
        return all;
    }

    @Override
    protected void work() {
        for (int member; (member = nextItem()) >= 0; ) {
            var _ = object(member);
        }
    }

    Input input(int member) {
        Input input = inputs[member];
        if (input == null) {
            input = archive.member(keys[member]);
            inputs[member] = input;
        }
        return input;
    }

    /** Null for a member that is no code. */
    @Nullable
    Definitions object(int member) {
        if (objects[member] == null && reader.isCode(input(member))) {
            objects[member] = reader.readObject(input(member));
        }
        return objects[member];
    }
}
