/** The AArch64 code that a linker makes or changes, whatever the format. */
package dev.tenon.jitlink.aarch64;
