package dev.tenon.cli;

import dev.tenon.core.InputOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The state of a link line that applies to the inputs that follow: ld's switches, groups and {@code --start-lib}. */
final class InputModes {
    /** What {@code --push-state} saves. */
    enum Switch {
        WHOLE_ARCHIVE,
        AS_NEEDED,
        STATIC
    }

    private final Deque<Set<Switch>> pushed = new ArrayDeque<>();
    private Set<Switch> switches = EnumSet.of(Switch.AS_NEEDED); // as Debian's cc starts every line
    private InputOption group = InputOption.newGroup();
    private int groupDepth;
    private boolean inLib;

    void set(Switch which, boolean on) {
        if (on) {
            switches.add(which);
        } else {
            switches.remove(which);
        }
    }

    void push() {
        pushed.push(switches);
        switches = EnumSet.copyOf(switches);
    }

    void pop() {
        if (pushed.isEmpty()) {
            throw new CommandException("--pop-state without --push-state");
        }
        switches = pushed.pop();
    }

    void startGroup() {
        renewOutermostGroup();
        groupDepth++;
    }

    void endGroup() {
        if (groupDepth == 0) {
            throw new CommandException("--end-group without --start-group");
        }
        groupDepth--;
    }

    void startLib() {
        if (inLib) {
            throw new CommandException("--start-lib inside another --start-lib");
        }
        renewOutermostGroup();
        inLib = true;
    }

    void endLib() {
        if (!inLib) {
            throw new CommandException("--end-lib without --start-lib");
        }
        inLib = false;
    }

    /** The options of an input at this point of the line. */
    List<InputOption> options(boolean alwaysStatic) {
        List<InputOption> options = new ArrayList<>();
        if (switches.contains(Switch.WHOLE_ARCHIVE)) {
            options.add(InputOption.WHOLE_ARCHIVE);
        } else if (inLib) {
            options.add(InputOption.AS_MEMBER);
        }
        if (switches.contains(Switch.AS_NEEDED)) {
            options.add(InputOption.AS_NEEDED);
        }
        if (alwaysStatic || switches.contains(Switch.STATIC)) {
            options.add(InputOption.STATIC);
        }
        if (inGroup()) {
            options.add(group);
        }
        return options;
    }

    private boolean inGroup() {
        return groupDepth > 0 || inLib;
    }

    // An inner group adds nothing: the outer one is searched until nothing is new.
    private void renewOutermostGroup() {
        if (!inGroup()) {
            group = InputOption.newGroup();
        }
    }
}
