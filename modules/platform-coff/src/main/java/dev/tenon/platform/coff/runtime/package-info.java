/** What stands in for Windows on a Linux host: the C runtime, the calling convention and thread-locals. */
package dev.tenon.platform.coff.runtime;
