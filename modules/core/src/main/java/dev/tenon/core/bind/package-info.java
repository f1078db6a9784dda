/** Implements Java interfaces with native functions. */
package dev.tenon.core.bind;
