package dev.tenon.jitlink.indirect;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Succession;
import dev.tenon.core.link.SymbolList;
import dev.tenon.jitlink.indirect.Variables.Found;
import dev.tenon.jitlink.indirect.Version.Variable;
import dev.tenon.jitlink.link.PlacedObject;
import dev.tenon.jitlink.object.Relocation;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Points a new version at the variables that it takes over. None is copied, since old code may be writing to it, and
 * anything may hold its address.
 */
final class CarryOver {
    /** How compilers name the functions that construct a C++ unit's variables. */
    private static final List<String> DYNAMIC_INITIALIZERS =
            List.of("_GLOBAL__sub_I", "_GLOBAL__I", "_Z41__static_initialization", "__cxx_global_var_init", "??__E");

    private final Version version;
    private final PlacedObject placed;
    private final Succession succession;
    private final List<Found> found;
    private final Map<String, Object> contents = new HashMap<>();
    private final Map<Integer, List<Relocation>> relocations = new HashMap<>();
    private final List<Problem> problems = new ArrayList<>();

    CarryOver(Version version, PlacedObject placed, Succession succession) {
        this.version = version;
        this.placed = placed;
        this.succession = succession;
        found = Variables.of(placed);
        for (Found constant : found) {
            if (constant.isConstant()) {
                contents.put(constant.key(), Variables.contentsOf(placed, constant, relocationsOf(constant.section())));
            }
        }
        if (succession.predecessor() instanceof Version before) {
            inherit(before);
        }
        if (!problems.isEmpty()) {
            throw new LinkException(problems, null);
        }
    }

    private List<Relocation> relocationsOf(int section) {
        List<Relocation> known = relocations.get(section);
        if (known == null) {
            known = placed.sections.relocations(section);
            relocations.put(section, known);
        }
        return known;
    }

    private void inherit(Version before) {
        Set<String> families = new HashSet<>();
        for (String key : before.variables.keySet()) {
            families.add(Variables.family(key));
        }
        Map<Integer, List<Found>> bySection = new HashMap<>();
        for (Found variable : found) {
            Variable old = before.variables.get(variable.key());
            if (old != null && isTakenOver(variable, old)) {
                version.variables.put(variable.key(), old);
                placed.borrow(variable.symbol(), old.address());
            } else if (old == null && succession.keepsData() && families.contains(Variables.family(variable.key()))) {
                refuse(
                        variable,
                        "is the name of more or fewer statics than before, which cannot be told apart",
                        "hint: give them different names");
            }
            if (variable.section() > 0 && !variable.isConstant()) {
                bySection.putIfAbsent(variable.section(), new ArrayList<>());
                Objects.requireNonNull(bySection.get(variable.section())).add(variable);
            }
        }
        BitSet reachedAsWhole = sectionsReachedAsWhole();
        for (Map.Entry<Integer, List<Found>> section : bySection.entrySet()) {
            inheritSection(section.getKey(), section.getValue(), reachedAsWhole.get(section.getKey()));
        }
        if (succession.keepsData() && before.started) {
            version.started = true;
            skipInitializers();
        }
    }

    private boolean isTakenOver(Found variable, Variable old) {
        int entry = placed.entryOf(variable.symbol());
        boolean used = entry >= 0 && succession.isUsedByOthers(entry);
        boolean shared = used && (placed.unit.flagsOf(entry) & SymbolList.VAGUE) != 0;
        boolean bothWritable = !variable.isConstant() && old.contents() == null;
        if (!used && !(bothWritable && succession.keepsData())) {
            return false;
        } else if (variable.size() != old.size()) {
            return refuse(variable, "has " + variable.size() + " bytes, and had " + old.size());
        } else if (variable.role().isThreadLocal() || old.address() == BatchUnit.THREAD_LOCAL) {
            return refuse(
                    variable,
                    "is thread-local, and so cannot be kept",
                    "hint: define it in a unit that is not replaced");
        } else if (!bothWritable && !Objects.equals(contents.get(variable.key()), old.contents()) && !shared) {
            return refuse(variable, "is a constant that has changed, and other linked code refers to the old one");
        } else if (bothWritable && !succession.keepsData() && !shared) {
            return refuse(variable, "cannot be fresh, since other linked code refers to the old one");
        }
        return true;
    }

    private boolean refuse(Found variable, String reason, String... notes) {
        Problem.Place place = variable.section() > 0
                ? placed.place(variable.section(), variable.offset())
                : placed.unit.origin().place();
        problems.add(new Problem(
                Problem.Kind.ALREADY_BOUND,
                place,
                variable.name(),
                "'" + variable.name() + "' " + reason,
                List.of(notes)));
        return false;
    }

    /** A reference to a section and an offset does not say which variable it means: it may point just past one. */
    private BitSet sectionsReachedAsWhole() {
        BitSet variables = new BitSet();
        for (Found variable : found) {
            variables.set(variable.symbol());
        }
        BitSet reached = new BitSet();
        for (int section = 1; section < placed.streams.length; section++) {
            for (Relocation relocation : placed.isLive(section) ? relocationsOf(section) : List.<Relocation>of()) {
                int symbol = relocation.symbol();
                if (placed.hasSymbol(symbol)
                        && !variables.get(symbol)
                        && !placed.isGlobal(symbol)
                        && placed.symbols.section(symbol) > 0) {
                    reached.set(placed.symbols.section(symbol));
                }
            }
        }
        return reached;
    }

    private void inheritSection(int section, List<Found> variables, boolean reachedAsWhole) {
        Set<Long> bases = new HashSet<>();
        Found kept = null;
        boolean all = true;
        for (Found variable : variables) {
            Variable old = version.variables.get(variable.key());
            all &= old != null;
            if (old != null) {
                kept = kept == null ? variable : kept;
                bases.add(old.address() - variable.offset());
            }
        }
        if (kept != null && reachedAsWhole && (!all || bases.size() > 1) && problems.isEmpty()) {
            refuse(
                    kept,
                    "cannot be kept: the variables of its section have been added to or moved, and the code does not tell them apart",
                    "hint: compile with -fdata-sections");
        } else if (all) {
            long base = bases.iterator().next();
            for (int symbol = 0; symbol < placed.symbols.count(); symbol++) {
                if (placed.symbols.section(symbol) == section
                        && !placed.isGlobal(symbol)
                        && !placed.redirections().containsKey(symbol)) {
                    placed.borrow(symbol, base + placed.symbols.value(symbol));
                }
            }
            placed.streams[section] = PlacedObject.NOWHERE;
        }
    }

    /** They would construct the kept variables a second time. A new one that needs constructing is refused. */
    private void skipInitializers() {
        Map<Integer, Found> added = new HashMap<>();
        for (Found variable : found) {
            if (!variable.isConstant() && !version.variables.containsKey(variable.key())) {
                added.put(variable.section(), variable);
            }
        }
        for (int symbol = 0; !added.isEmpty() && symbol < placed.symbols.count(); symbol++) {
            int section = placed.symbols.section(symbol);
            if (section > 0 && placed.isLive(section) && isDynamicInitializer(placed.nameOf(symbol))) {
                refuseWhatItConstructs(symbol, section, added);
            }
        }
        for (int section = 1; section < placed.streams.length; section++) {
            if (placed.sections.role(section).runsAtStartOrExit()) {
                placed.streams[section] = PlacedObject.NOWHERE;
            }
        }
    }

    private static boolean isDynamicInitializer(String name) {
        for (String prefix : DYNAMIC_INITIALIZERS) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    private void refuseWhatItConstructs(int function, int section, Map<Integer, Found> added) {
        long start = placed.symbols.value(function);
        long size = placed.symbols.size(function);
        for (Relocation relocation : relocationsOf(section)) {
            int symbol = relocation.symbol();
            boolean inside = size == 0 || (relocation.offset() >= start && relocation.offset() - start < size);
            if (inside && placed.hasSymbol(symbol) && !placed.redirections().containsKey(symbol)) {
                Found variable = added.remove(placed.symbols.section(symbol));
                if (variable != null) {
                    refuse(
                            variable,
                            "is new and needs its constructor, but initializers do not run again while data is kept");
                }
            }
        }
    }

    /** Notes where the variables that were not taken over have been put. */
    void recordOwnVariables() {
        for (Found variable : found) {
            if (!version.variables.containsKey(variable.key())
                    && (variable.section() < 0 || placed.isLive(variable.section()))) {
                long address = variable.role().isThreadLocal()
                        ? BatchUnit.THREAD_LOCAL
                        : variable.section() < 0
                                ? placed.image().addressOf(placed.entryOf(variable.symbol()))
                                : placed.address(variable.section()) + variable.offset();
                version.variables.put(
                        variable.key(), new Variable(version, address, variable.size(), contents.get(variable.key())));
            }
        }
    }
}
