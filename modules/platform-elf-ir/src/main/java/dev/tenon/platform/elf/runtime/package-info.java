/** Loads the shared libraries of an ELF link through the system's loader, and binds them to the linked code. */
package dev.tenon.platform.elf.runtime;
