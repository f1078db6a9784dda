/** Reads ELF files and linker scripts. Every table is checked when it is opened, and no session is needed. */
package dev.tenon.platform.elf.read;
