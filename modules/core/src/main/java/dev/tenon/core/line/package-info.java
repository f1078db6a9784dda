/** The link line: inputs in their order, and the members that each format's native linker would take from archives. */
package dev.tenon.core.line;
