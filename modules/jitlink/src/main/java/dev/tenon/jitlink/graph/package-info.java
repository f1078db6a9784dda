/** The link graph: a view of the objects that is made only for a pass, and whose changes go into overlays. */
package dev.tenon.jitlink.graph;
