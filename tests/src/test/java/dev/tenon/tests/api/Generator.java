package dev.tenon.tests.api;

import dev.tenon.core.Symbol;
import dev.tenon.core.spi.Responsibility;
import dev.tenon.core.spi.UnitSource;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A unit of the user's that declares functions and produces them with a lambda. */
record Generator(String name, List<String> functions, boolean hasInitializer, Consumer<Responsibility> producer)
        implements UnitSource {
    static Generator of(String function, Consumer<Responsibility> producer) {
        return new Generator("generator of " + function, List.of(function), false, producer);
    }

    @Override
    public Map<String, Symbol.Kind> symbols() {
        return functions.stream().collect(Collectors.toMap(function -> function, _ -> Symbol.Kind.FUNCTION));
    }

    @Override
    public void produce(Responsibility responsibility) {
        producer.accept(responsibility);
    }
}
