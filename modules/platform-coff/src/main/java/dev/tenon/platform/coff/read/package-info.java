/** Reads COFF inputs where they lie. Nothing here depends on the host. */
package dev.tenon.platform.coff.read;
