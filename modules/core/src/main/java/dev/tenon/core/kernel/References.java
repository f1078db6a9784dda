package dev.tenon.core.kernel;

/**
 * What following a unit's references has found, so that recording them need not look each one up again.
 *
 * @param plain the other {@linkplain LinkUnit#isPlainDefiner plain definers} that it needs, each once
 * @param otherEntries the entries that refer to anything else
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record References(LinkUnit unit, LinkUnit[] plain, int[] otherEntries) {}
