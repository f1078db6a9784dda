/** The x86-64 code that a linker makes or changes, whatever the format. */
package dev.tenon.jitlink.x86_64;
