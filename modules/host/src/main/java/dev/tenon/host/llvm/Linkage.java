package dev.tenon.host.llvm;

/** LLVMLinkage, without its obsolete values. */
public enum Linkage {
    EXTERNAL(0),
    AVAILABLE_EXTERNALLY(1),
    LINKONCE(2),
    LINKONCE_ODR(3),
    WEAK(5),
    WEAK_ODR(6),
    APPENDING(7),
    INTERNAL(8),
    PRIVATE(9),
    EXTERN_WEAK(12),
    COMMON(14);

    private static final Linkage[] ALL = values();

    final int code;

    Linkage(int code) {
        this.code = code;
    }

    static Linkage of(int code) {
        for (Linkage linkage : ALL) {
            if (linkage.code == code) {
                return linkage;
            }
        }
        throw new IllegalArgumentException("unknown linkage " + code);
    }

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
