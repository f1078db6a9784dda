/** What every system's host is built from. */
package dev.tenon.host.common;
