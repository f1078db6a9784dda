package dev.tenon.core;

import dev.tenon.core.support.Options;

/**
 * How one input is added to a {@link Library}. An option is immutable, and has no effect on an input to whose kind it
 * does not apply.
 */
public sealed interface InputOption permits Options.InputFlag, Options.Group {
    /** Every member of an archive counts as an object, as with {@code --whole-archive} or {@code -force_load}. */
    InputOption WHOLE_ARCHIVE = Options.InputFlag.WHOLE_ARCHIVE;

    /** An archive's members that define an Objective-C class or category count as objects, as with {@code -ObjC}. */
    InputOption OBJECTIVE_C = Options.InputFlag.OBJECTIVE_C;

    /** An object is linked only if it would be as a member of an archive, as with {@code --start-lib}. */
    InputOption AS_MEMBER = Options.InputFlag.AS_MEMBER;

    /** A shared library is loaded only if one of its names is used, as with {@code --as-needed}. */
    InputOption AS_NEEDED = Options.InputFlag.AS_NEEDED;

    /** {@link Library#addLibrary} passes over shared libraries, as with {@code -Bstatic}. */
    InputOption STATIC = Options.InputFlag.STATIC;

    /** An earlier definition of one of its names wins, and is no error, as with {@code -z muldefs}. */
    InputOption ALLOW_DUPLICATES = Options.InputFlag.ALLOW_DUPLICATES;

    /**
     * Modules of LLVM IR that are compiled later may inline this module's functions. Its variables still exist once, and
     * code that has inlined it keeps that copy when it closes.
     */
    InputOption INLINABLE = Options.InputFlag.INLINABLE;

    /**
     * A module of LLVM IR runs at once from the quickest compile. If it proves hot, it is optimized in the background at
     * the {@linkplain Session.Builder#optimization session's level}, and the calls that begin after that run the optimized
     * code. Its variables and the addresses of its functions stay as they are, and so do handles and bound interfaces.
     *
     * <p>Closing cancels the optimizing. If that fails, the first version runs on, and a warning goes to the
     * {@link System.Logger} {@code dev.tenon.tiered}. A module that cannot be tiered, such as one that takes the address of a
     * label, is optimized from the start.
     */
    InputOption TIERED = Options.InputFlag.TIERED;

    /**
     * Each object, member or module is linked, and compiled, when one of its functions is first called or one of its
     * variables is needed. Its initializers run then, or with {@link Library#initialize}, whichever comes first.
     *
     * <p>A first call runs Java, so a {@linkplain java.lang.foreign.Linker.Option#critical critical} handle for code that may
     * make one must come from {@link Library#downcall}. An interrupt does not cancel a first call, and stays pending.
     *
     * @see Session.Builder#onLazyFailure
     */
    InputOption LAZY = Options.InputFlag.LAZY;

    /**
     * A {@linkplain ReplaceableUnit replaceable unit's} calls of its own global functions reach the newest version too, so
     * that a loop that never returns sees the change. The compiler must not have inlined them.
     */
    InputOption SWITCH_OWN_CALLS = Options.InputFlag.SWITCH_OWN_CALLS;

    /**
     * Returns a new group. Archives that are added in a row with the same group are searched again and again until
     * none supplies anything more, as with {@code --start-group}.
     */
    static InputOption newGroup() {
        return new Options.Group();
    }
}
