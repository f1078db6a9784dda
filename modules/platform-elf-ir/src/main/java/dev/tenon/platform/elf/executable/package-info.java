/**
 * Links a program into a file that the system starts. Layout and relocation are those of any link, into an
 * {@link dev.tenon.platform.elf.executable.ImageMemory}; what only a running process knows is left to its loader.
 */
package dev.tenon.platform.elf.executable;
