/** A library's table of names, its units, and which definition of each name wins. */
package dev.tenon.core.symbols;
