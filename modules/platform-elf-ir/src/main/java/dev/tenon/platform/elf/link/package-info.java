/** Lays out and relocates ELF objects. */
package dev.tenon.platform.elf.link;
