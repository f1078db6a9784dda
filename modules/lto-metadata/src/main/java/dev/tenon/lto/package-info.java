/** The symbols, dependent libraries and linker options of LLVM bitcode. Start at {@link dev.tenon.lto.Bitcode}. */
@NullMarked
package dev.tenon.lto;

import org.jspecify.annotations.NullMarked;
