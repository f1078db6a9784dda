/** Lays out, copies and relocates ELF objects, and loads the shared libraries that they need. */
package dev.tenon.platform.elf.link;
