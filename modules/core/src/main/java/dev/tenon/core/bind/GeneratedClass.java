package dev.tenon.core.bind;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.CD_MethodHandles;
import static java.lang.constant.ConstantDescs.CD_MethodHandles_Lookup;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.tenon.core.lifetime.CallGate;
import dev.tenon.core.link.Handles;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;

/**
 * A hidden class that implements an interface. It names no class of Tenon's, which its loader may not see. Its handles
 * are constants, so the JVM compiles a method into its caller:
 *
 * {@snippet :
 * public long square(long x) {
 *     ENTER.invokeExact(gate0);
 *     try {
 *         return (long) CALL0.invokeExact(callee0, x);
 *     } finally {
 *         LEAVE.invokeExact(gate0);
 *     }
 * }
 * }
 */
final class GeneratedClass implements Implementation {
    private static final MethodType CONSTRUCTOR =
            MethodType.methodType(void.class, Object.class, Object[].class, Object[].class);
    private static final MethodTypeDesc ON_GATE = MethodTypeDesc.of(CD_void, CD_Object);
    private static final ClassDesc HANDLES = CD_MethodHandle.arrayType();

    // The places of the handles in the class's data.
    private static final int ENTER = 0;
    private static final int LEAVE = 1;
    private static final int FIRST_CALL = 2;

    private final ClassDesc self;
    private final List<BoundMethod> methods;
    private final MethodHandle constructor;

    GeneratedClass(MethodHandles.Lookup home, Class<?> type, List<BoundMethod> methods, List<MethodHandle> calls) {
        this.methods = methods;
        String name = type.getName().substring(type.getName().lastIndexOf('.') + 1);
        self = ClassDesc.of(home.lookupClass().getPackageName(), name.concat("$$Bound"));
        List<MethodHandle> handles = new ArrayList<>();
        handles.add(Handles.ofStatic(MethodHandles.lookup(), "enter", void.class, Object.class));
        handles.add(Handles.ofStatic(MethodHandles.lookup(), "leave", void.class, Object.class));
        handles.addAll(calls);
        byte[] bytes = ClassFile.of().build(self, builder -> write(builder, type));
        try {
            MethodHandles.Lookup defined =
                    home.defineHiddenClassWithClassData(bytes, handles.toArray(new MethodHandle[0]), true);
            constructor = defined.findConstructor(defined.lookupClass(), CONSTRUCTOR)
                    .asType(CONSTRUCTOR.changeReturnType(Object.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot implement " + type.getName(), e);
        }
    }

    static void enter(Object gate) {
        ((CallGate) gate).enter();
    }

    static void leave(Object gate) {
        ((CallGate) gate).leave();
    }

    @Override
    public Object newInstance(Object label, Object[] gates, Object[] callees) {
        try {
            return (Object) constructor.invokeExact(label, gates, callees);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("the constructor only fills fields", e);
        }
    }

    private void write(ClassBuilder builder, Class<?> type) {
        builder.withFlags(ACC_FINAL | ClassFile.ACC_SYNTHETIC)
                .withInterfaceSymbols(type.describeConstable().orElseThrow())
                .withField("label", CD_Object, ACC_PRIVATE | ACC_FINAL)
                .withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, this::writeInitializer)
                .withMethodBody(INIT_NAME, describe(CONSTRUCTOR), ACC_PRIVATE, this::writeConstructor)
                .withMethodBody(
                        "toString",
                        MethodTypeDesc.of(CD_String),
                        ACC_PUBLIC,
                        code -> code.aload(0)
                                .getfield(self, "label", CD_Object)
                                .invokevirtual(CD_Object, "toString", MethodTypeDesc.of(CD_String))
                                .areturn());
        for (int i = 0; i < FIRST_CALL + methods.size(); i++) {
            builder.withField(field("handle", i), CD_MethodHandle, ACC_PRIVATE | ACC_STATIC | ACC_FINAL);
        }
        for (int i = 0; i < methods.size(); i++) {
            int index = i;
            BoundMethod method = methods.get(i);
            builder.withField(field("gate", i), CD_Object, ACC_PRIVATE | ACC_FINAL)
                    .withField(field("callee", i), CD_Object, ACC_PRIVATE | ACC_FINAL)
                    .withMethodBody(method.name, describe(method.type), ACC_PUBLIC, code -> writeCall(code, index));
        }
    }

    private void writeInitializer(CodeBuilder code) {
        code.invokestatic(CD_MethodHandles, "lookup", MethodTypeDesc.of(CD_MethodHandles_Lookup))
                .ldc(DEFAULT_NAME)
                .ldc(HANDLES)
                .invokestatic(
                        CD_MethodHandles,
                        "classData",
                        MethodTypeDesc.of(CD_Object, CD_MethodHandles_Lookup, CD_String, CD_Class))
                .checkcast(HANDLES);
        for (int i = 0; i < FIRST_CALL + methods.size(); i++) {
            code.dup().loadConstant(i).aaload().putstatic(self, field("handle", i), CD_MethodHandle);
        }
        code.return_();
    }

    private void writeConstructor(CodeBuilder code) {
        code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void);
        code.aload(0).aload(1).putfield(self, "label", CD_Object);
        for (int i = 0; i < methods.size(); i++) {
            code.aload(0).aload(2).loadConstant(i).aaload().putfield(self, field("gate", i), CD_Object);
            code.aload(0).aload(3).loadConstant(i).aaload().putfield(self, field("callee", i), CD_Object);
        }
        code.return_();
    }

    private void writeCall(CodeBuilder code, int index) {
        MethodTypeDesc type = describe(methods.get(index).type);
        passGate(code, ENTER, index);
        Label start = code.newBoundLabel();
        code.getstatic(self, field("handle", FIRST_CALL + index), CD_MethodHandle);
        code.aload(0).getfield(self, field("callee", index), CD_Object);
        for (int i = 0; i < type.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
        }
        code.invokevirtual(CD_MethodHandle, "invokeExact", type.insertParameterTypes(0, CD_Object));
        Label end = code.newBoundLabel();
        passGate(code, LEAVE, index);
        code.return_(TypeKind.from(type.returnType()));
        Label failed = code.newBoundLabel();
        passGate(code, LEAVE, index);
        code.athrow().exceptionCatchAll(start, end, failed);
    }

    private void passGate(CodeBuilder code, int handle, int index) {
        code.getstatic(self, field("handle", handle), CD_MethodHandle)
                .aload(0)
                .getfield(self, field("gate", index), CD_Object)
                .invokevirtual(CD_MethodHandle, "invokeExact", ON_GATE);
    }

    private static String field(String kind, int index) {
        return kind.concat(Integer.toString(index));
    }

    private static MethodTypeDesc describe(MethodType type) {
        return type.describeConstable().orElseThrow();
    }
}
