/** What COFF code runs on: the C runtime of Windows, or on Linux the adapters for it and for the calling convention. */
package dev.tenon.platform.coff.runtime;
