/** The steps that put one library's objects in memory, whatever their format. */
package dev.tenon.jitlink.link;
