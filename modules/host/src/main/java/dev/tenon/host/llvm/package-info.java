/**
 * Finds and loads the system's libLLVM, and gives its C API types. Nothing here decides how IR is compiled. Modules,
 * values and machines belong to a context, and must not be used once that is closed.
 */
package dev.tenon.host.llvm;
