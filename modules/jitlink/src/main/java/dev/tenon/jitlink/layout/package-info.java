/** Gives sections their addresses, and describes the image that each object becomes. */
package dev.tenon.jitlink.layout;
