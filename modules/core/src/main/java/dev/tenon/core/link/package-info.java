/** What the kernel asks of Tenon's other modules, and shows them. None of it is a promise to users. */
package dev.tenon.core.link;
