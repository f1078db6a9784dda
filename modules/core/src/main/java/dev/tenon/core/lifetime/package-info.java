/** What happens to units once they are linked: who needs whom, starting, stopping and freeing. */
package dev.tenon.core.lifetime;
