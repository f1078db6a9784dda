package dev.tenon.core.session;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Symbol;
import dev.tenon.core.batch.Generators;
import dev.tenon.core.bind.BoundInterface;
import dev.tenon.core.bind.BoundMethod;
import dev.tenon.core.lifetime.CallGate;
import dev.tenon.core.link.Callee;
import dev.tenon.core.link.Hooks;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.Prototype;
import dev.tenon.core.symbols.Prototype.Conversions;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call of {@code bind}: finds the functions for an interface's methods, and checks that they fit. */
final class Binder {
    private final Namespace library;
    private final Lookups lookups;
    private final Class<?> type;
    private final BoundInterface bound;

    // By method.
    private final List<Prototype> prototypes = new ArrayList<>();
    private final List<String> names = new ArrayList<>();

    /** Without a function's name, each method has its own. */
    Binder(Namespace library, Lookups lookups, Class<?> type, @Nullable String function) {
        this.library = library;
        this.lookups = lookups;
        this.type = type;
        bound = BoundInterface.of(type);
        if (function != null && bound.methods.size() != 1) {
            throw new IllegalArgumentException("cannot bind " + type.getName() + " to one function: it has "
                    + bound.methods.size() + " abstract methods");
        }
        for (BoundMethod method : bound.methods) {
            names.add(function != null ? function : method.name);
            prototypes.add(new Prototype(names.getLast(), method.label, method.type));
        }
    }

    Object bind() {
        library.checkOpen();
        library.session.host.checkAlive();
        Map<String, Lookups.Callable> found = missing().isEmpty() ? lookups.findCallables(names) : generateAndFind();
        List<Lookups.Callable> functions = new ArrayList<>();
        for (String name : names) {
            Lookups.Callable function = found.get(name);
            if (function == null) {
                // It has closed meanwhile, or has turned out to be hidden.
                throw failureFor(prototypes.stream()
                        .filter(each -> !found.containsKey(each.function()))
                        .toList());
            }
            functions.add(function);
        }
        List<Conversions> conversions = check(functions);
        Arena scope = Objects.requireNonNullElse(library.settings.arena(), Arena.global());
        List<CallGate> gates = new ArrayList<>();
        List<Callee> callees = new ArrayList<>();
        for (int i = 0; i < functions.size(); i++) {
            gates.add(functions.get(i).gate());
            callees.add(calleeOf(bound.methods.get(i), functions.get(i).address(), scope));
        }
        return bound.implement(
                String.join(" bound to library ", type.getName(), library.name()), gates, callees, conversions);
    }

    private Callee calleeOf(BoundMethod method, long address, Arena scope) {
        try {
            return library.format.platform().callee(address, method.descriptor, scope);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("cannot bind " + method.label + ": " + e.getMessage(), e);
        }
    }

    private List<Prototype> missing() {
        List<Prototype> missing = new ArrayList<>(0);
        for (Prototype prototype : prototypes) {
            if (!lookups.has(prototype.function())) {
                missing.add(prototype);
            }
        }
        return missing;
    }

    private Map<String, Lookups.Callable> generateAndFind() {
        try (Hooks hooks = library.format.hooks()) {
            Generators generators = new Generators(hooks);
            try {
                for (Prototype prototype : missing()) {
                    if (!hooks.generators().isEmpty() && !lookups.has(prototype.function())) {
                        generators.generate(library, prototype.function());
                    }
                }
                List<Prototype> missing = missing();
                if (!missing.isEmpty()) {
                    throw failureFor(missing);
                }
                return lookups.findCallables(names);
            } catch (LinkException failure) {
                generators.takeBack();
                throw failure;
            }
        }
    }

    private LinkException failureFor(List<Prototype> missing) {
        library.lock.lockOrStartOver();
        try {
            return new LinkException(
                    missing.stream().map(new Explainer(library)::missing).toList(), null);
        } finally {
            library.lock.unlock();
        }
    }

    /** Returns what each method's calls need, or throws for all that disagree with their functions. */
    private List<Conversions> check(List<Lookups.Callable> functions) {
        List<Problem> problems = new ArrayList<>(0);
        List<Conversions> conversions = new ArrayList<>();
        // No new version may come between the check of a replaceable function and the note that it is bound.
        library.lock.lockOrStartOver();
        try {
            for (int i = 0; i < functions.size(); i++) {
                conversions.add(check(prototypes.get(i), functions.get(i), problems));
            }
            if (!problems.isEmpty()) {
                throw new LinkException(problems, null);
            }
            for (int i = 0; i < functions.size(); i++) {
                Indirection stubs = functions.get(i).unit().standsFor();
                if (stubs != null) {
                    stubs.noteBound(prototypes.get(i), conversions.get(i));
                }
            }
        } finally {
            library.lock.unlock();
        }
        return conversions;
    }

    private static Conversions check(Prototype prototype, Lookups.Callable function, List<Problem> problems) {
        LinkUnit unit = function.unit();
        if (SymbolList.kindOf(function.flags()) == Symbol.Kind.DATA) {
            String message = "'" + prototype.function() + "' is a variable, but " + prototype.method() + " calls it";
            problems.add(unit.origin().problem(Problem.Kind.UNSUPPORTED, prototype.function(), message));
        }
        Indirection stubs = unit.standsFor();
        Conversions chosen = null;
        for (LinkUnit body : stubs == null ? List.of(unit) : stubs.bodies()) {
            String signature = body.signatureOf(prototype.function());
            if (signature != null) {
                Conversions needed = prototype.conversionsFor(signature);
                chosen = chosen == null ? needed : chosen;
                if (chosen == null || !chosen.covers(needed)) {
                    problems.add(prototype.disagreement(body.origin(), signature, Problem.Kind.UNSUPPORTED));
                }
            }
        }
        return chosen == null ? Conversions.NONE : chosen;
    }
}
