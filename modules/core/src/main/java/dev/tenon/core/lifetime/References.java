package dev.tenon.core.lifetime;

import dev.tenon.core.symbols.LinkUnit;
import java.util.List;

/**
 * What following a unit's references has found, so that recording its edges need not look each one up again.
 *
 * @param plain the other {@linkplain LinkUnit#isPlainDefiner plain definers} that it needs, each once
 * @param otherEntries the entries that refer to anything else
 * @param companions the units that it needs without referring to them
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record References(LinkUnit unit, LinkUnit[] plain, int[] otherEntries, List<LinkUnit> companions) {}
