/** The COFF platform. */
package dev.tenon.platform.coff;
