/** Starts, calls and stops ELF code. */
package dev.tenon.platform.elf.run;
