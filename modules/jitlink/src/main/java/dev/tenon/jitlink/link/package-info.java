/** The steps of linking one library's part of a batch, in order. Each format adds its own to them. */
package dev.tenon.jitlink.link;
