/** What users implement: plugins, units of their own, and platforms. */
package dev.tenon.core.spi;
