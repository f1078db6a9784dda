/**
 * What users implement, and what Tenon hands to it.
 *
 * <ul>
 *   <li>A {@link dev.tenon.core.spi.UnitSource} supplies code on demand, as a language's front end does.
 *   <li>A {@link dev.tenon.core.spi.Plugin} reads or changes all that a session links.
 *   <li>A {@link dev.tenon.core.spi.Platform} starts and stops the code of a format.
 * </ul>
 *
 * <p>Tenon calls them on the thread whose request needs them, and each says whether the session's <em>link lock</em> is
 * held then. A callback under that lock holds up every other link of the session, and gets a {@link
 * dev.tenon.core.LinkException} if it adds, links or closes. Methods that are added later to an interface that users
 * implement have defaults.
 *
 * <p>A callback that runs on a virtual thread keeps that thread's carrier, as a class initializer does. It should not wait
 * for other virtual threads, since they may find no free carrier.
 */
package dev.tenon.core.spi;
