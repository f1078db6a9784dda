/**
 * Compiles LLVM IR to object bytes: from the cache if it can, else in an executor, or in this one on request. Start
 * at {@link dev.tenon.platform.ir.IrCompiler}.
 */
package dev.tenon.platform.ir;
