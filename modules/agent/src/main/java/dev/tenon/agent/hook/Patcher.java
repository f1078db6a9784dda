package dev.tenon.agent.hook;

import static java.lang.constant.ConstantDescs.CD_Class;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rewrites the JDK's classes so that they call the hooks. Each class has one. */
final class Patcher implements ClassFileTransformer {
    private static final ClassDesc REFLECTION = ClassDesc.of("jdk.internal.reflect.Reflection");

    private final List<Patch> patches = new ArrayList<>();

    Patcher(List<Hook> hooks) {
        for (Hook hook : hooks) {
            patches.add(new Patch(hook));
        }
    }

    Class<?>[] classes() {
        Class<?>[] classes = new Class<?>[patches.size()];
        for (int i = 0; i < classes.length; i++) {
            classes[i] = patches.get(i).hook.owner();
        }
        return classes;
    }

    /** The hooks that have found no place. The JVM ignores what a transformer throws. */
    List<Hook> missed() {
        List<Hook> missed = new ArrayList<>();
        for (Patch patch : patches) {
            if (!patch.applied) {
                missed.add(patch.hook);
            }
        }
        return missed;
    }

    @Override
    public byte @Nullable [] transform(
            Module module,
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        for (int i = 0; redefined != null && i < patches.size(); i++) {
            if (patches.get(i).hook.owner() == redefined) {
                return patches.get(i).apply(bytes);
            }
        }
        return null;
    }

    private static final class Patch implements ClassTransform {
        final Hook hook;
        volatile boolean applied;
        private boolean found;

        Patch(Hook hook) {
            this.hook = hook;
        }

        synchronized byte[] apply(byte[] bytes) {
            byte[] patched = ClassFile.of().transformClass(ClassFile.of().parse(bytes), this);
            applied = found;
            return patched;
        }

        @Override
        public void accept(ClassBuilder type, ClassElement element) {
            if (element instanceof MethodModel method && method.methodName().equalsString(hook.method())) {
                type.transformMethod(method, MethodTransform.transformingCode(new Code()));
            } else {
                type.with(element);
            }
        }

        private final class Code implements CodeTransform {
            @Override
            public void accept(CodeBuilder code, CodeElement element) {
                if (hook.kind() == Hook.Kind.RESULT && element instanceof ReturnInstruction) {
                    Forwarders.call(code.aload(0), hook);
                    code.with(element);
                    found = true;
                } else if (element instanceof InvokeInstruction call && isReplaced(call)) {
                    if (hook.kind() == Hook.Kind.CALL_WITH_CALLER) {
                        code.invokestatic(REFLECTION, "getCallerClass", MethodTypeDesc.of(CD_Class));
                    }
                    Forwarders.call(code, hook);
                    found = true;
                } else {
                    code.with(element);
                }
            }
        }

        /** Overloads differ in the number of their parameters. */
        private boolean isReplaced(InvokeInstruction call) {
            int passed = call.typeSymbol().parameterCount()
                    + (call.opcode() == Opcode.INVOKESTATIC ? 0 : 1)
                    + (hook.kind() == Hook.Kind.CALL_WITH_CALLER ? 1 : 0);
            return call.name().equalsString(hook.callee())
                    && passed == hook.target().type().parameterCount();
        }
    }
}
