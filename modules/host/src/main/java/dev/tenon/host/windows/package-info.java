/** Windows on x86-64. */
package dev.tenon.host.windows;
