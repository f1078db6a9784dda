/**
 * Finds the system's libLLVM, and runs the compiler that calls it: the C code in {@code native-stubs/src/main/c/compiler}.
 * Nothing here knows what a request or an answer means.
 */
package dev.tenon.host.llvm;
