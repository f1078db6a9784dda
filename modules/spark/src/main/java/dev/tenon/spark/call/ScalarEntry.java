package dev.tenon.spark.call;

import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.lang.invoke.MethodType.methodType;

import dev.tenon.core.Library;
import dev.tenon.spark.code.Declaration;
import dev.tenon.spark.code.ValueType;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.unsafe.Platform;

/**
 * Calls a scalar function with a word for each of its parameters in C. The JIT inlines a method handle only if it is a
 * constant, and Spark's compiler cannot call one, so each function gets a hidden class that has its handle.
 */
abstract class ScalarEntry {
    /** A floating-point value is its bits, as an argument and as the result. */
    abstract long call(long[] words) throws Throwable;

    static ScalarEntry of(Library library, MemorySegment address, Declaration function, boolean mayThrow) {
        // The hold keeps the code loaded. With the segment's scope, all tasks would contend for a counter.
        MemorySegment target = function.isolated() ? address : MemorySegment.ofAddress(address.address());
        try {
            FunctionDescriptor type = descriptorOf(function);
            if (!function.isolated() && isBrief(address.address())) {
                return withConstant(overWords(library.downcall(target, type, Linker.Option.critical(false))));
            }
            return withConstant(
                    overWords(mayThrow ? library.guardedDowncall(target, type) : library.downcall(target, type)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(function.name(), e);
        }
    }

    private static boolean isBrief(long function) {
        return System.getProperty("os.arch").equals("amd64")
                && new BriefCode(offset -> Platform.getByte(null, function + offset)).isBrief();
    }

    static FunctionDescriptor descriptorOf(Declaration function) {
        List<MemoryLayout> parameters = new ArrayList<>();
        for (ValueType type : function.signature().parameters()) {
            if (type.isBytes()) {
                parameters.add(JAVA_LONG);
            }
            // Compilers expect a narrow integer to fill 32 bits of its register.
            parameters.add(layoutOf(type).byteSize() < Integer.BYTES ? JAVA_INT : layoutOf(type));
        }
        ValueType result = function.signature().result();
        if (result.isBytes()) {
            parameters.addAll(List.of(JAVA_LONG, JAVA_LONG));
        } else if (function.hasNullFlag()) {
            parameters.add(JAVA_LONG);
        }
        return FunctionDescriptor.of(layoutOf(result), parameters.toArray(new MemoryLayout[0]));
    }

    private static ValueLayout layoutOf(ValueType type) {
        return switch (type) {
            case BOOLEAN, BYTE -> JAVA_BYTE;
            case SHORT -> JAVA_SHORT;
            case INT, DATE -> JAVA_INT;
            case FLOAT -> JAVA_FLOAT;
            case DOUBLE -> JAVA_DOUBLE;
            case LONG, TIMESTAMP, TIMESTAMP_NTZ, STRING, BINARY -> JAVA_LONG;
        };
    }

    private static MethodHandle overWords(MethodHandle typed) throws ReflectiveOperationException {
        MethodHandles.Lookup jdk = MethodHandles.publicLookup();
        MethodHandle call = typed;
        int count = typed.type().parameterCount();
        for (int i = 0; i < count; i++) {
            Class<?> type = typed.type().parameterType(i);
            MethodHandle fromWord = MethodHandles.identity(type);
            if (type == float.class) {
                fromWord = jdk.findStatic(Float.class, "intBitsToFloat", methodType(type, int.class));
            } else if (type == double.class) {
                fromWord = jdk.findStatic(Double.class, "longBitsToDouble", methodType(type, long.class));
            }
            MethodHandle word = MethodHandles.insertArguments(MethodHandles.arrayElementGetter(long[].class), 1, i);
            fromWord = MethodHandles.explicitCastArguments(fromWord, methodType(type, long.class));
            call = MethodHandles.filterArguments(call, i, MethodHandles.filterReturnValue(word, fromWord));
        }
        Class<?> result = typed.type().returnType();
        if (result == float.class) {
            call = MethodHandles.filterReturnValue(
                    call, jdk.findStatic(Float.class, "floatToRawIntBits", methodType(int.class, result)));
        } else if (result == double.class) {
            call = MethodHandles.filterReturnValue(
                    call, jdk.findStatic(Double.class, "doubleToRawLongBits", methodType(long.class, result)));
        }
        call = call.asType(call.type().changeReturnType(long.class));
        return MethodHandles.permuteArguments(call, methodType(long.class, long[].class), new int[count]);
    }

    private static ScalarEntry withConstant(MethodHandle handle) throws ReflectiveOperationException {
        ClassDesc parent = ClassDesc.of(ScalarEntry.class.getName());
        MethodTypeDesc type = MethodTypeDesc.of(CD_long, CD_long.arrayType());
        byte[] bytes = ClassFile.of()
                .build(
                        parent.nested("Linked"),
                        linked -> linked.withSuperclass(parent)
                                .withMethodBody(
                                        ConstantDescs.INIT_NAME,
                                        ConstantDescs.MTD_void,
                                        0,
                                        code -> code.aload(0)
                                                .invokespecial(parent, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void)
                                                .return_())
                                .withMethodBody(
                                        "call",
                                        type,
                                        0,
                                        code -> code.ldc(DynamicConstantDesc.ofNamed(
                                                        ConstantDescs.BSM_CLASS_DATA,
                                                        ConstantDescs.DEFAULT_NAME,
                                                        CD_MethodHandle))
                                                .aload(1)
                                                .invokevirtual(CD_MethodHandle, "invokeExact", type)
                                                .lreturn()));
        return MethodHandles.lookup()
                .defineHiddenClassWithClassData(bytes, handle, true)
                .lookupClass()
                .asSubclass(ScalarEntry.class)
                .getDeclaredConstructor()
                .newInstance();
    }
}
