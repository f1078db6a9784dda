import org.jspecify.annotations.NullMarked;

/** Reads what a linker must know from LLVM bitcode, without LLVM. Start at {@link dev.tenon.lto.Bitcode}. */
@NullMarked
module dev.tenon.lto {
    requires static org.jspecify;

    exports dev.tenon.lto;
}
