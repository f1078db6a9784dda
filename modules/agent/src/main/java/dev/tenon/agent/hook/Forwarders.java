package dev.tenon.agent.hook;

import static java.lang.constant.ConstantDescs.CD_MethodHandle;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.Consumer;

/**
 * A class in java.base with a static method for each hook, since the JDK's classes cannot name the agent's. Adding to
 * the boot class path instead would cost the application its class data sharing, with a warning.
 */
final class Forwarders implements Consumer<ClassBuilder> {
    private static final ClassDesc CLASS = ClassDesc.of("jdk.internal.loader.TenonAgentHooks");

    private final List<Hook> hooks;

    private Forwarders(List<Hook> hooks) {
        this.hooks = hooks;
    }

    static void define(List<Hook> hooks) throws ReflectiveOperationException {
        Class<?> defined = JdkAccess.lookupIn(JdkAccess.NATIVE_LIBRARIES)
                .defineClass(ClassFile.of().build(CLASS, new Forwarders(hooks)));
        for (Hook hook : hooks) {
            Field field = defined.getDeclaredField(hook.name());
            field.setAccessible(true);
            field.set(null, hook.target());
        }
    }

    static void call(CodeBuilder code, Hook hook) {
        code.invokestatic(CLASS, hook.name(), typeOf(hook));
    }

    static MethodTypeDesc typeOf(Hook hook) {
        return MethodTypeDesc.ofDescriptor(hook.target().type().descriptorString());
    }

    @Override
    public void accept(ClassBuilder type) {
        type.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_FINAL);
        for (Hook hook : hooks) {
            type.withField(hook.name(), CD_MethodHandle, ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC);
            type.withMethodBody(hook.name(), typeOf(hook), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, new Body(hook));
        }
    }

    private record Body(Hook hook) implements Consumer<CodeBuilder> {
        @Override
        public void accept(CodeBuilder code) {
            MethodTypeDesc type = typeOf(hook);
            code.getstatic(CLASS, hook.name(), CD_MethodHandle);
            for (int i = 0; i < type.parameterCount(); i++) {
                code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
            }
            code.invokevirtual(CD_MethodHandle, "invokeExact", type).return_(TypeKind.from(type.returnType()));
        }
    }
}
