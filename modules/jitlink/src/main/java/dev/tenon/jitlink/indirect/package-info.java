/** The stubs of lazy and replaceable units, and what ties one version of a unit to the next. */
package dev.tenon.jitlink.indirect;
