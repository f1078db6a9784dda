/** Reading Mach-O files, which needs no session and no supported host. */
package dev.tenon.platform.macho.read;
