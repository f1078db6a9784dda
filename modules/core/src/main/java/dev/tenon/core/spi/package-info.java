/** What users implement: units of their own, and platforms. */
package dev.tenon.core.spi;
