package dev.tenon.platform.ir;

import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.Linkage;
import dev.tenon.host.llvm.LlvmModule;
import dev.tenon.host.llvm.Value;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Reduces a helper's module to the definitions that behave the same in another object. A body is <em>lent</em> if all
 * that it refers to can be named from outside, or can be <em>copied</em> without anyone being able to tell.
 */
final class HelperBodies {
    private final LlvmModule helper;
    private final List<Global> globals;
    private final Predicate<String> isSuppliedByAnother;
    private final boolean sharesLibrary;
    private final boolean hasNamesForAssembly;
    private final Map<Global, Set<Value>> references = new HashMap<>();
    private final Set<Global> needed = new HashSet<>();
    private final Set<Global> lent = new HashSet<>();
    private final Set<Global> copied = new HashSet<>();

    HelperBodies(LlvmModule helper, Set<String> borrowerReferences, Predicate<String> isSuppliedByAnother) {
        this.helper = helper;
        this.globals = helper.globals();
        this.isSuppliedByAnother = isSuppliedByAnother;
        // Hidden names reach only within a library, and a borrower that uses one shows that it is there.
        this.sharesLibrary = globals.stream()
                .anyMatch(each ->
                        each.isLinkerDefinition() && each.isHidden() && borrowerReferences.contains(each.name()));
        this.hasNamesForAssembly = !helper.assembly().isEmpty()
                || !Internalizer.markedAsUsed(helper).isEmpty();
    }

    /** Chooses among the wanted definitions and those that they use in turn. Returns the names of all of these. */
    Set<String> choose(Set<String> wanted) {
        Deque<Global> pending = new ArrayDeque<>();
        globals.stream().filter(each -> wanted.contains(each.name())).forEach(pending::add);
        Set<String> names = new HashSet<>();
        while (!pending.isEmpty()) {
            Global definition = pending.pop();
            if (needed.add(definition)) {
                names.add(definition.name());
                if (isWorthLending(definition) && !isPrivateToHelper(definition)) {
                    tryLending(definition, pending);
                }
            }
        }
        return names;
    }

    private boolean isWorthLending(Global definition) {
        if (definition.linkage().isInterposable() || isSuppliedByAnother.test(definition.name())) {
            return false;
        }
        return definition.isFunction() ? !definition.attributes().hasFlag("noinline") : definition.isConstantVariable();
    }

    private void tryLending(Global definition, Deque<Global> pending) {
        Set<Global> copies = new HashSet<>();
        Set<Global> named = new HashSet<>();
        Deque<Value> unchecked = new ArrayDeque<>(referencesOf(definition));
        while (!unchecked.isEmpty()) {
            Value reference = unchecked.pop();
            if (!(reference instanceof Global global)) {
                if (reference.isBlockAddress() || hasNamesForAssembly) {
                    return;
                }
            } else if (isPrivateToHelper(global)) {
                if (copies.add(global)) {
                    if (!canBeCopied(global)) {
                        return;
                    }
                    unchecked.addAll(referencesOf(global));
                }
            } else if (global.isLinkerDefinition()) {
                if (!global.linkage().isOdr() && isSuppliedByAnother.test(global.name())) {
                    return; // The name would mean another definition than it does in the helper.
                }
                named.add(global);
            } else if (!global.isDeclaration()) {
                named.add(global); // available_externally already, but its body has not been checked
            }
        }
        lent.add(definition);
        copied.addAll(copies);
        pending.addAll(named);
    }

    private boolean isPrivateToHelper(Global global) {
        return global.linkage().isLocal() || (global.isHidden() && !sharesLibrary);
    }

    private static boolean canBeCopied(Global global) {
        return (global.isFunction() || global.isConstantVariable())
                && !global.isDeclaration()
                && !global.linkage().isInterposable()
                && global.section().isEmpty()
                && (global.hasUnnamedAddress() || isOnlyReadOrCalled(global, new HashSet<>()));
    }

    /** A copy has another address, which shows once that is compared, stored or handed on. */
    private static boolean isOnlyReadOrCalled(Value address, Set<Value> seen) {
        for (Value user : address.users()) {
            Value callee = user.callee();
            boolean isHarmless = user.isLoad()
                    || (address.equals(callee) && Collections.frequency(user.operands(), address) == 1)
                    || (callee instanceof Global function && function.name().startsWith("llvm.mem"))
                    || (user.passesOperandOn() && (!seen.add(user) || isOnlyReadOrCalled(user, seen)));
            if (!isHarmless) {
                return false;
            }
        }
        return true;
    }

    /** The globals, block addresses and inline assembly in a body or an initializer. */
    private Set<Value> referencesOf(Global definition) {
        return references.computeIfAbsent(definition, _ -> {
            Deque<Value> operands = new ArrayDeque<>(definition.operands());
            definition.instructions().forEach(instruction -> operands.addAll(instruction.operands()));
            Set<Value> found = new HashSet<>();
            Set<Value> opened = new HashSet<>();
            while (!operands.isEmpty()) {
                Value operand = operands.pop();
                if (operand instanceof Global || operand.isBlockAddress() || operand.isInlineAssembly()) {
                    found.add(operand);
                } else if (operand.isConstant() && opened.add(operand)) {
                    operands.addAll(operand.operands());
                }
            }
            return found;
        });
    }

    List<Global> chosenFunctions() {
        return globals.stream()
                .filter(each -> each.isFunction() && (lent.contains(each) || copied.contains(each)))
                .toList();
    }

    /** What is made internal and is not referred to stays behind when the module is absorbed. */
    void removeTheRest() {
        helper.removeAssembly();
        helper.removeDebugInfo();
        for (Global global : globals) {
            if (global.linkage() == Linkage.APPENDING) {
                global.deleteVariable(); // constructors, destructors and llvm.used
            } else if (needed.contains(global) && !lent.contains(global) && !copied.contains(global)) {
                global.replaceWithDeclaration();
            } else if (!global.isDeclaration()) {
                global.setLinkage(lent.contains(global) ? Linkage.AVAILABLE_EXTERNALLY : Linkage.INTERNAL);
                global.setComdat(Global.NO_COMDAT);
            }
        }
    }
}
