package dev.tenon.host.llvm;

/** The linkages, by the names that IR gives them. */
public enum Linkage {
    EXTERNAL,
    AVAILABLE_EXTERNALLY,
    LINKONCE,
    LINKONCE_ODR,
    WEAK,
    WEAK_ODR,
    APPENDING,
    INTERNAL,
    PRIVATE,
    EXTERN_WEAK,
    COMMON;

    public boolean isLocal() {
        return this == INTERNAL || this == PRIVATE;
    }

    /** Whether every definition of the name is promised to mean the same. */
    public boolean isOdr() {
        return this == LINKONCE_ODR || this == WEAK_ODR;
    }

    /** Whether the linker may choose another definition that means something else. */
    public boolean isInterposable() {
        return this == LINKONCE || this == WEAK || this == COMMON;
    }
}
