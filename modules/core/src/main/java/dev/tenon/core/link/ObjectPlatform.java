package dev.tenon.core.link;

import dev.tenon.core.Library;
import dev.tenon.core.spi.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker.Option;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The platform that also links its format's objects. Its units are {@link BatchUnit}s. */
public interface ObjectPlatform extends Platform, LibraryRules {
    /** Called once, before anything else. */
    void open(SessionContext session);

    /** A platform to use in its place, whose {@link #runMain} writes the program and returns; null if it has none. */
    default @Nullable ObjectPlatform writing(Executable executable) {
        return null;
    }

    /** The C runtime of one of its libraries. Asked for each name. */
    CRuntime runtimeOf(Library library);

    /** How its functions are called, if not as the host's are. */
    default @Nullable CallingConvention convention() {
        return null;
    }

    /** Whether a weak definition takes the place of a common symbol, and not the other way round. */
    default boolean weakBeatsCommon() {
        return false;
    }

    /** The character that marks a version in a name, or 0 if there are no versions. */
    default char versionMark() {
        return 0;
    }

    /** The names by which a definition with a version mark in its name can be referred to. */
    default List<String> spellingsOf(String definedName) {
        return List.of(definedName);
    }

    /** What an input defines in this session, which may be less than for a native linker; or a refusal. */
    Definitions adapt(Definitions read, Origin origin, LibrarySettings settings);

    /** What the options that an input has for the linker ask for. */
    default Directives directivesOf(List<String> linkerOptions) {
        return Directives.NONE;
    }

    /**
     * What an input's options ask for.
     *
     * @param references names that it refers to as if it used them
     * @param kept names that must not be optimized away
     * @param aliases for a name, the one that takes its place if nothing defines it
     * @param exports for a name that lookups and other libraries use, the library's own
     * @param agreements values that must be the same in every unit that has the key
     * @param excludedLibraries the files that no input's request may bring in; an empty name stands for all
     */
    record Directives(
            List<String> references,
            List<String> kept,
            Map<String, String> aliases,
            Map<String, String> exports,
            Map<String, String> agreements,
            List<String> excludedLibraries) {
        public static final Directives NONE = new Directives(List.of(), List.of());

        public Directives(List<String> references, List<String> kept) {
            this(references, kept, Map.of(), Map.of(), Map.of(), List.of());
        }
    }

    /** These units of one library, started or not, are about to be released. No lock is held. */
    void finish(List<? extends BatchUnit> units);

    /** The JVM is about to exit. Runs all that is left of these units' destructors, and unmaps nothing. */
    void exit(List<? extends BatchUnit> units);

    MethodHandle guard(Library library, MemorySegment function, FunctionDescriptor descriptor, Option... options);

    /**
     * Prepares guarded calls of a function whose parameters and result are scalars. The caller keeps the session open
     * while it calls. No lock may be held.
     *
     * @param scope an arena that each call is to keep open, and whose thread it must be on
     */
    Callee callee(long function, FunctionDescriptor descriptor, Arena scope);

    /** Makes the process a fresh one, starts the library and calls {@code main}. Returns only by throwing. */
    void runMain(Library library);

    /** What {@link #setUp} is given. */
    interface PerUnitNames extends StandardNames {
        /**
         * Installs names whose value the linker makes for each unit. Each maps to the name in the C runtime that serves
         * it, or to an empty string. They take the place of a shared library's definitions.
         */
        void definePerUnit(Map<String, String> helpers);
    }

    /** The names that a format's programs expect without asking for a library. */
    interface CRuntime {
        /** Finds a name. A weak reference takes no member from an archive. */
        @Nullable
        Supply find(String name, LibrarySettings.RuntimeUse use, boolean weak);

        /** Whether the runtime, or the code that a compiler generates, may use a program's definition of this name. */
        boolean mayUse(String name);

        /** The functions through which a program can look its own names up. */
        default List<String> loaderFunctions() {
            return List.of();
        }

        /** The option that would bring in a system library that has this name. */
        default @Nullable String optionSupplying(String name) {
            return null;
        }

        /** Why the runtime lacks a name that a native link might have found in it; or null. */
        default @Nullable String whyMissing(String name) {
            return null;
        }
    }

    /**
     * Where the C runtime has a name: at an address, or in a library from {@link SessionContext#newRuntimeLibrary}.
     *
     * @param adapter the library's own name for it, if that is another. Even a weak reference finds an adapter.
     */
    record Supply(
            long address,
            @Nullable Library library,
            @Nullable String adapter) {
        public Supply(long address, @Nullable Library library) {
            this(address, library, null);
        }
    }
}
