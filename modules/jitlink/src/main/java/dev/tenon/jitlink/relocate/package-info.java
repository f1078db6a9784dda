/** Copies sections to their addresses and applies their relocations. The inner loops belong to the formats. */
package dev.tenon.jitlink.relocate;
