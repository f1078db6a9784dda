/** The steps of a link, and the parts of them that no format or machine changes. */
package dev.tenon.jitlink;
