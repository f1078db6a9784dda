package dev.tenon.tests.formats;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * A random program in assembly, whose output shows how each reference was bound and in which order objects started.
 *
 * <p>Every definition of a name is an int with a value of its own. An object's probe function returns a hash of the
 * values that its references see. Every strong reference has a supplier after it, so GNU ld can always link the line.
 * Its functions change only registers that both calling conventions let them, and it prints with a system call.
 */
final class GeneratedProgram {
    /** An object, or an archive of its sources. */
    record Input(String file, List<Source> sources) {
        boolean isArchive() {
            return file.endsWith(".a");
        }
    }

    /** One object's source. */
    final class Source {
        final String name;
        private final StringBuilder data = new StringBuilder();
        private final StringBuilder probe = new StringBuilder();
        private final Set<String> mentioned = new HashSet<>();

        private Source(String name) {
            this.name = name;
        }

        String text() {
            return """
                    %2$s
                    .text
                    .globl %1$s
                    %1$s: xor %%eax, %%eax
                    %3$s
                    ret
                    %4$s
                    """.formatted(dialect.symbol("probe_" + name), data, probe, dialect.trailer());
        }
    }

    private static final int NAMES = 14;

    final List<Input> inputs = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final Dialect dialect;
    private final Random random;
    private int values;

    GeneratedProgram(Dialect dialect, long seed) {
        this.dialect = dialect;
        random = new Random(seed * 0x9E3779B97F4A7C15L); // neighbouring seeds would begin alike
        for (int count = 5 + random.nextInt(4), i = 0; i < count; i++) {
            addInput(i >= 2 && random.nextInt(4) > 0);
        }
        for (int i = 0; i < NAMES; i++) {
            scatter("name" + i);
        }
        // Many hooks show which members were linked; with few, each lookup links a batch of its own.
        int hooksInFour = random.nextInt(5);
        for (Source source : sources) {
            callLaterProbe(source);
            if (random.nextInt(4) < hooksInFour) {
                addHook(source, "init");
            }
            if (random.nextInt(8) < hooksInFour) {
                addHook(source, "fini");
            }
        }
    }

    /** The probes of the objects that are not in archives. */
    List<String> probes() {
        return inputs.stream()
                .filter(input -> !input.isArchive())
                .map(input -> "probe_" + input.sources().getFirst().name)
                .toList();
    }

    private void addInput(boolean archive) {
        List<Source> own = new ArrayList<>();
        for (int count = archive ? 2 + random.nextInt(4) : 1; count > 0; count--) {
            own.add(new Source((archive ? "member" : "object") + (sources.size() + own.size())));
        }
        sources.addAll(own);
        inputs.add(new Input(archive ? "lib" + inputs.size() + ".a" : own.getFirst().name + ".o", own));
    }

    /** Defines the name in a few objects and refers to it from a few others. */
    private void scatter(String name) {
        boolean comdat = random.nextInt(5) == 0;
        boolean onlyWeakly = !dialect.mixesWeakAndStrongReferences() && random.nextInt(4) == 0;
        boolean strongTaken = false;
        int lastSupplier = -1;
        for (Source source : pick(random.nextInt(5))) {
            source.mentioned.add(name);
            int kind = random.nextInt(4);
            if (comdat) {
                define(source, name, dialect.comdat(name));
            } else if (kind == 0 || (onlyWeakly && (kind == 1 || strongTaken))) {
                source.data.append(dialect.common(name));
            } else if (kind == 1 || (strongTaken && random.nextInt(8) > 0)) {
                define(source, name, dialect.weak(name));
            } else {
                strongTaken = true;
                define(source, name, dialect.strong(name));
            }
            lastSupplier = Math.max(lastSupplier, positionOf(source));
            use(source, name);
        }
        for (Source source : pick(1 + random.nextInt(4))) {
            if (source.mentioned.add(name)) {
                boolean weak = positionOf(source) > lastSupplier || random.nextInt(5) == 0;
                if (dialect.mixesWeakAndStrongReferences() ? weak : lastSupplier < 0 || onlyWeakly) {
                    source.data.append(dialect.weakReference(name));
                }
                use(source, name);
            }
        }
    }

    private List<Source> pick(int count) {
        List<Source> shuffled = new ArrayList<>(sources);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, count);
    }

    private int positionOf(Source source) {
        int position = 0;
        while (!inputs.get(position).sources().contains(source)) {
            position++;
        }
        return position;
    }

    private void define(Source source, String name, String declaration) {
        source.data.append("""
                %s
                %s
                .balign 4
                %s: .long %d
                """.formatted(declaration, dialect.typeOfInt(name), dialect.symbol(name), ++values));
    }

    private void use(Source source, String name) {
        if (random.nextInt(10) == 0) {
            source.data.append(dialect.hidden(name));
        }
        source.probe.append("""
                imul $131, %%eax
                %s
                test %%rdx, %%rdx
                jz 1f
                add (%%rdx), %%eax
                inc %%eax
                1:
                """.formatted(dialect.loadAddress(name)));
    }

    /** Makes what another object sees part of this one's probe, if that one is linked. */
    private void callLaterProbe(Source source) {
        int callee = random.nextInt(sources.size());
        if (callee <= sources.indexOf(source)) {
            return;
        }
        String name = "probe_" + sources.get(callee).name;
        if (dialect.mixesWeakAndStrongReferences()
                ? random.nextBoolean()
                : callee % 2 == 0 && !probes().contains(name)) {
            source.data.append(dialect.weakReference(name));
        }
        source.probe.append("""
                %s
                test %%rdx, %%rdx
                jz 1f
                push %%rax
                call *%%rdx
                pop %%rdx
                lea 1(%%rax,%%rdx,2), %%eax
                1:
                """.formatted(dialect.loadAddress(name)));
    }

    /** Adds a constructor or destructor that prints its object's name and probe. */
    private void addHook(Source source, String kind) {
        int priority = random.nextInt(3) == 0 ? 101 + random.nextInt(3) : 0;
        source.data.append("""
                .text
                %1$s_hook:
                %2$s
                ret
                %3$s
                .balign 8
                .quad %1$s_hook
                """.formatted(
                        kind,
                        printing(kind + "_" + source.name, "probe_" + source.name),
                        dialect.hookSection(kind.equals("init"), priority)));
    }

    /** Instructions that print a line: a label, and what a probe returns. */
    private String printing(String label, String probe) {
        return """
                .data
                line_%1$s: .ascii "%1$s 00000000\\n"
                .text
                call %2$s
                lea line_%1$s(%%rip), %%rcx
                mov $%3$d, %%edx
                call %4$s
                """.formatted(label, dialect.symbol(probe), label.length() + 10, dialect.symbol("report"));
    }

    /** Prints the result of each of {@link #probes}. */
    String mainSource() {
        StringBuilder calls = new StringBuilder();
        probes().forEach(probe -> calls.append(printing(probe, probe)));
        return ".text\n.globl %1$s\n%1$s:\n%2$s\nxor %%eax, %%eax\nret\n%3$s\n"
                .formatted(dialect.symbol("main"), calls, dialect.trailer());
    }

    /** Puts eax, in hexadecimal, at the end of the line of edx bytes at rcx, and writes that. */
    String reportSource() {
        return """
                .text
                .globl %1$s
                %1$s: push %%rdi
                push %%rsi
                mov %%rcx, %%rsi
                mov $8, %%edi
                1: mov %%eax, %%ecx
                and $15, %%ecx
                lea digits(%%rip), %%r8
                mov (%%r8,%%rcx), %%cl
                lea -10(%%rsi,%%rdx), %%r8
                mov %%cl, (%%r8,%%rdi)
                shr $4, %%eax
                dec %%edi
                jnz 1b
                mov $1, %%eax
                mov $1, %%edi
                syscall
                pop %%rsi
                pop %%rdi
                ret
                .data
                digits: .ascii "0123456789abcdef"
                %2$s
                """.formatted(dialect.symbol("report"), dialect.trailer());
    }
}
