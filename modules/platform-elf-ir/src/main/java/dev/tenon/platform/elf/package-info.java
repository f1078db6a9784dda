/** The ELF platform. Its packages read objects, link them, and load the shared libraries that they need. */
package dev.tenon.platform.elf;
