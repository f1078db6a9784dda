package dev.tenon.bench;

/** What any program on a JVM costs. */
final class EmptyProbe {
    private EmptyProbe() {}

    public static void main(String[] arguments) {}
}
