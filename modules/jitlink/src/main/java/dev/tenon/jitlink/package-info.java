/** A link from beginning to end, and what a format's platform adds to it. */
package dev.tenon.jitlink;
