/** Turns bytes into definitions: opens files, recognizes formats, and expands linker scripts. It changes no library. */
package dev.tenon.core.input;
