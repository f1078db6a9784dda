package dev.tenon.tests.elf;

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
 */
final class GeneratedProgram {
    /** An object, or an archive of its sources. */
    record Input(String file, List<Source> sources) {
        boolean isArchive() {
            return file.endsWith(".a");
        }
    }

    /** One object's source. */
    static final class Source {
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
                    .globl probe_%1$s
                    probe_%1$s: xor %%eax, %%eax
                    %3$s
                    ret
                    .section .note.GNU-stack,"",@progbits
                    """.formatted(name, data, probe);
        }
    }

    private static final int NAMES = 14;

    final List<Input> inputs = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final Random random;
    private int values;

    GeneratedProgram(long seed) {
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
        boolean strongTaken = false;
        int lastSupplier = -1;
        for (Source source : pick(random.nextInt(5))) {
            source.mentioned.add(name);
            int kind = random.nextInt(4);
            if (comdat) {
                String section = ".section .data.%s,\"awG\",@progbits,%s,comdat".formatted(name, name);
                define(source, name, section, ".weak");
            } else if (kind == 0) {
                source.data.append(".comm %s,4,4\n".formatted(name));
            } else if (kind == 1 || (strongTaken && random.nextInt(8) > 0)) {
                define(source, name, ".data", ".weak");
            } else {
                strongTaken = true;
                define(source, name, ".data", ".globl");
            }
            lastSupplier = Math.max(lastSupplier, positionOf(source));
            use(source, name);
        }
        for (Source source : pick(1 + random.nextInt(4))) {
            if (source.mentioned.add(name)) {
                if (positionOf(source) > lastSupplier || random.nextInt(5) == 0) {
                    source.data.append(".weak %s\n".formatted(name));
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

    private void define(Source source, String name, String section, String binding) {
        source.data.append("""
                %2$s
                %3$s %1$s
                .type %1$s,@object
                .size %1$s,4
                .balign 4
                %1$s: .long %4$d
                """.formatted(name, section, binding, ++values));
    }

    private void use(Source source, String name) {
        if (random.nextInt(10) == 0) {
            source.data.append(".hidden %s\n".formatted(name));
        }
        source.probe.append("""
                imul $131, %%eax
                mov %s@GOTPCREL(%%rip), %%rdx
                test %%rdx, %%rdx
                jz 1f
                add (%%rdx), %%eax
                inc %%eax
                1:
                """.formatted(name));
    }

    /** Makes what another object sees part of this one's probe, if that one is linked. */
    private void callLaterProbe(Source source) {
        int callee = random.nextInt(sources.size());
        if (callee <= sources.indexOf(source)) {
            return;
        }
        String name = "probe_" + sources.get(callee).name;
        if (random.nextBoolean()) {
            source.data.append(".weak %s\n".formatted(name));
        }
        source.probe.append("""
                mov %s@GOTPCREL(%%rip), %%rdx
                test %%rdx, %%rdx
                jz 1f
                push %%rax
                call *%%rdx
                pop %%rdx
                lea 1(%%rax,%%rdx,2), %%eax
                1:
                """.formatted(name));
    }

    /** Adds a constructor or destructor that prints its object's name and probe. */
    private void addHook(Source source, String kind) {
        String priority = random.nextInt(3) == 0 ? ".00" + (101 + random.nextInt(3)) : "";
        source.data.append("""
                .section .rodata
                %2$s_format: .string "%2$s %1$s %%d\\n"
                .text
                %2$s_hook: push %%rax
                call probe_%1$s
                mov %%eax, %%edx
                lea %2$s_format(%%rip), %%rsi
                mov $1, %%edi
                pop %%rax
                xor %%eax, %%eax
                jmp dprintf
                .section .%2$s_array%3$s,"aw"
                .balign 8
                .quad %2$s_hook
                """.formatted(source.name, kind, priority));
    }
}
