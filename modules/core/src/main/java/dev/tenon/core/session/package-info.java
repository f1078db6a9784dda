/** The implementations of the public types, which wire the layers together. */
package dev.tenon.core.session;
