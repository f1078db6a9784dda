/** Lays out and relocates COFF objects as a native linker does, and plans their start. */
package dev.tenon.platform.coff.link;
