/** Lays out, relocates and starts COFF objects as a native linker does. Nothing here depends on the host. */
package dev.tenon.platform.coff.link;
