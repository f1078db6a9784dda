package dev.tenon.jitlink.indirect;

import dev.tenon.core.link.Renumbering;
import dev.tenon.jitlink.indirect.Outline.Definition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which of an old version's definitions each of a new one's stands for, where names do not say. */
final class Counterparts implements Renumbering {
    final Outline now;

    private final Outline before;
    private final NumberedCode code;
    private final Set<String> changed = new HashSet<>(0);
    private final Map<String, String> successors = new HashMap<>(0);
    /** From the new version's variables to the old. */
    private final Map<Definition, Definition> partners = new HashMap<>();

    private final Set<Definition> ambiguous = new HashSet<>(0);
    /** Those of them that code reaches from another variable's address. */
    private final Set<Definition> hidden = new HashSet<>(0);

    Counterparts(Outline before, Outline now) {
        this.before = before;
        this.now = now;
        code = new NumberedCode(before, now);
        noteChangedNames();
        List<String> guards = new ArrayList<>();
        for (Map.Entry<String, List<Definition>> namesakes : now.variables.entrySet()) {
            String name = namesakes.getValue().getFirst().name;
            if (NumberedName.ownerOf(name) != null || NumberedName.isNamelessGuard(name)) {
                guards.add(namesakes.getKey());
            } else {
                pairVariables(namesakes.getKey());
            }
        }
        if (!guards.isEmpty()) {
            pairGuards(guards);
        }
    }

    private void noteChangedNames() {
        for (Definition definition : code.newOnes()) {
            if (definition.isGlobal) {
                changed.add(definition.name);
            }
        }
        for (Definition old : code.oldOnes()) {
            Definition next = code.successorOf(old);
            if (next != null && next.name.equals(old.name)) {
                changed.remove(old.name);
            } else if (old.isGlobal) {
                changed.add(old.name);
                if (next != null && next.isGlobal) {
                    successors.put(old.name, next.name);
                }
            }
        }
    }

    private void pairVariables(String stem) {
        List<Definition> olds = new ArrayList<>(before.variables.getOrDefault(stem, List.of()));
        List<Definition> news = new ArrayList<>(now.variables.getOrDefault(stem, List.of()));
        if (olds.size() + news.size() > 2) {
            pairStableNames(olds, news);
        }
        if (olds.isEmpty() || news.isEmpty()) {
            return;
        }
        if (now.hasSectionAnchors && (lackUsers(olds) || lackUsers(news))) {
            hidden.addAll(news);
            ambiguous.addAll(news);
        } else if (!new SameNamedStatics(code, partners).pair(olds, news)) {
            ambiguous.addAll(news);
        }
    }

    /** Whether there are variables to choose among, and no code is seen to use one of them. */
    private static boolean lackUsers(List<Definition> variables) {
        for (Definition variable : variables) {
            if (variables.size() > 1 && variable.users.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Those that are outside any function, and the fields into which LLVM has split one variable. */
    private void pairStableNames(List<Definition> olds, List<Definition> news) {
        boolean fields = olds.size() == news.size() && areFields(before, olds) && areFields(now, news);
        for (Definition variable : List.copyOf(news)) {
            Definition old = fields || !variable.mayBeRenumbered() ? firstNamed(olds, variable.name) : null;
            if (old != null) {
                partners.put(variable, old);
                olds.remove(old);
                news.remove(variable);
            }
        }
    }

    /** LLVM tells namesakes apart by a number too, but leaves the first of them without. */
    private static boolean areFields(Outline outline, List<Definition> variables) {
        Set<String> wholes = new HashSet<>();
        for (Definition variable : variables) {
            String whole = NumberedName.withoutSuffixNumber(variable.name);
            if (whole.equals(variable.name)) {
                return false;
            }
            wholes.add(whole);
        }
        String whole = wholes.size() == 1 ? wholes.iterator().next() : null;
        return whole != null
                && outline.isFromLlvm
                && (!whole.contains(".") || firstNamed(variables, whole + ".0") != null);
    }

    private static @Nullable Definition firstNamed(List<Definition> definitions, String name) {
        for (Definition definition : definitions) {
            if (definition.name.equals(name)) {
                return definition;
            }
        }
        return null;
    }

    /** A guard says whether its static has been constructed, so the two go together. */
    private void pairGuards(List<String> stems) {
        Map<String, Definition> olds = byName(before);
        Map<String, Definition> news = byName(now);
        for (String stem : stems) {
            List<Definition> guards = now.variables.getOrDefault(stem, List.of());
            if (NumberedName.isNamelessGuard(guards.getFirst().name)) {
                boolean paired = NamelessGuards.pair(before.variables.getOrDefault(stem, List.of()), guards, partners);
                ambiguous.addAll(paired ? List.of() : guards);
                continue;
            }
            for (Definition guard : guards) {
                Definition owner = news.get(NumberedName.ownerOf(guard.name));
                if (owner == null) {
                    pairVariables(stem); // The static has been optimized away, and its constructor still runs once.
                    break;
                }
                Definition former = partners.get(owner);
                Definition old = former == null ? null : olds.get(NumberedName.withOwner(guard.name, former.name));
                if (old != null) {
                    partners.put(guard, old);
                }
            }
        }
    }

    private static Map<String, Definition> byName(Outline outline) {
        Map<String, Definition> byName = new HashMap<>();
        for (List<Definition> namesakes : outline.variables.values()) {
            for (Definition variable : namesakes) {
                byName.put(variable.name, variable);
            }
        }
        return byName;
    }

    @Nullable
    Definition partnerOf(Definition variable) {
        return partners.get(variable);
    }

    boolean isAmbiguous(Definition variable) {
        return ambiguous.contains(variable);
    }

    boolean isHidden(Definition variable) {
        return hidden.contains(variable);
    }

    /** Whether the old version had a variable of this one's name, or this variable under another name. */
    boolean hasTradedNames(Definition variable) {
        Definition partner = partners.get(variable);
        return partner != null
                ? !partner.name.equals(variable.name)
                : firstNamed(before.variables.getOrDefault(variable.numbered.stem(), List.of()), variable.name) != null;
    }

    @Override
    public Set<String> changed() {
        return changed;
    }

    @Override
    public @Nullable String successorOf(String name) {
        return successors.get(name);
    }
}
