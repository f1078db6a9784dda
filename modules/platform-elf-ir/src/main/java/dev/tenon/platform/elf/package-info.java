/** The ELF platform. Its packages read objects, supply the C runtime, link, and run. */
package dev.tenon.platform.elf;
