/** Relocating Mach-O objects, and gathering what they do at start. */
package dev.tenon.platform.macho.link;
