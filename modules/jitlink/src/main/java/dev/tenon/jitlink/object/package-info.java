/** A relocatable object as every format shows it to the linker. */
package dev.tenon.jitlink.object;
