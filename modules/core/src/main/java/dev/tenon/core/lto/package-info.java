/** Compiles LLVM IR when a link needs it: by itself, with helpers inlined, in tiers, or together with other modules. */
package dev.tenon.core.lto;
