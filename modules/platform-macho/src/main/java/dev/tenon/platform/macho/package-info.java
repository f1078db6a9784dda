/** The Mach-O platform. */
package dev.tenon.platform.macho;
